#include "record/forward.h"

#include "record/recorder.h"
#include "record/symbols.h"

#include <errno.h>
#include <stdio.h>

/* MPI_ERR_OTHER in Open MPI and the standard ABI, and MPI_ERR_INTERN in MPICH. */
enum { MPI_ERROR_CODE = 16 };

void *rw_next_definitions[2 * RW_FUNCTION_COUNT];

/* Reached by a program that finds the recorder's function with dlsym, and takes it for MPI's. */
static int missing_function(void)
{
    return MPI_ERROR_CODE;
}

void *rw_find_next_definition(unsigned entry)
{
    int program_errno = errno;
    char name[64];
    snprintf(name, sizeof name, "%s%s", entry & 1 ? "P" : "", rw_functions[entry / 2].name);
    void *next = rw_next_symbol(name);
    if (!next) {
        rw_warn("the program called %s, which its MPI library does not have", name);
        next = missing_function;
    }
    __atomic_store_n(&rw_next_definitions[entry], next, __ATOMIC_RELAXED);
    errno = program_errno;
    return next;
}
