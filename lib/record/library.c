#include "record/library.h"

#include "base/array.h"
#include "record/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rw_library rw_mpi;

enum { LONGEST_VERSION_TEXT = 8192 };

/* Derived MPIs name their ancestor too, so they come before it. */
static const struct {
    const char *marker, *name;
    const struct rw_abi *abi;
} known[] = {
    {"Open MPI", "Open MPI", &rw_abi_open_mpi},  {"Intel(R) MPI", "Intel MPI", &rw_abi_mpich},
    {"CRAY MPICH", "Cray MPICH", &rw_abi_mpich}, {"MVAPICH", "MVAPICH", &rw_abi_mpich},
    {"MPICH", "MPICH", &rw_abi_mpich},
};

/* The first word with digits on both sides of a dot, as in "Open MPI v4.1.4, package:". */
static void find_version_number(const char *text)
{
    static const char digits[] = "0123456789";
    for (text += strcspn(text, digits); *text; text += strcspn(text, digits)) {
        size_t whole = strspn(text, digits);
        if (text[whole] == '.' && strspn(text + whole + 1, digits)) {
            snprintf(rw_mpi.version, sizeof rw_mpi.version, "%.*s", (int)strcspn(text, " ,\t\n"),
                     text);
            return;
        }
        text += whole;
    }
}

static const struct rw_abi *choose_abi(void)
{
    const struct rw_abi *abi = NULL;
    int (*get_version)(char *, int *) = rw_next_symbol("PMPI_Get_library_version");
    char *text = calloc(LONGEST_VERSION_TEXT + 1, 1);
    int length;
    rw_mpi.name = "unknown";
    if (text && get_version && get_version(text, &length) == 0) {
        for (size_t i = 0; i < RW_LENGTH(known) && !abi; i++) {
            if (strstr(text, known[i].marker)) {
                abi = known[i].abi;
                rw_mpi.name = known[i].name;
            }
        }
        rw_mpi.fills_sendrecv_status = abi != &rw_abi_mpich;
        find_version_number(text);
    }
    free(text);

    /* A library that offers both ABIs answers -1 from its native one. */
    int (*get_abi)(int *, int *) = rw_next_symbol("PMPI_Abi_get_version");
    int major = -1, minor;
    if (get_abi && get_abi(&major, &minor) == 0 && major > 0)
        return major == 1 ? &rw_abi_standard : NULL;
    return rw_variable(rw_abi_open_mpi.comm_world.symbol) ? &rw_abi_open_mpi : abi;
}

static bool resolve(struct rw_predefined *handle)
{
    if (handle->symbol)
        handle->value = (rw_word)rw_variable(handle->symbol);
    return handle->value;
}

int rw_library_identify(struct rw_error *error)
{
    const struct rw_abi *abi = choose_abi();
    if (abi)
        rw_mpi.abi = *abi;
    if (!abi || !resolve(&rw_mpi.abi.comm_world) || !resolve(&rw_mpi.abi.comm_null) ||
        !resolve(&rw_mpi.abi.type_null) || !resolve(&rw_mpi.abi.byte) ||
        !resolve(&rw_mpi.abi.no_op))
        return RW_FAIL(error, "this MPI library has an unknown ABI");

#define IMPORT_QUERY(name, ...) {"PMPI_" #name, &rw_mpi.name},
    const struct rw_import queries[] = {RW_QUERIES(IMPORT_QUERY)};
    for (size_t i = 0; i < RW_LENGTH(queries); i++) {
        void *query = rw_next_symbol(queries[i].name);
        if (!query)
            return RW_FAIL(error, "this MPI library lacks %s", queries[i].name);
        memcpy(queries[i].pointer, &query, sizeof query);
    }
    rw_mpi.Group_from_session_pset = rw_next_symbol("PMPI_Group_from_session_pset");
    return 0;
}

struct rw_status rw_query_status(const void *fields)
{
    struct rw_status status = rw_abi_status(&rw_mpi.abi, fields);
    int cancelled = 0;
    int64_t bytes = 0;
    rw_mpi.Test_cancelled(fields, &cancelled);
    rw_mpi.Get_elements_x(fields, rw_mpi.abi.byte.value, &bytes);
    status.cancelled = cancelled;
    status.bytes = bytes > 0 ? (uint64_t)bytes : 0;
    return status;
}
