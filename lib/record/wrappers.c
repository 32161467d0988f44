/* MPI_X and PMPI_X for every recorded function. Fortran bindings call one or the other, so
 * these catch them all with no Fortran wrappers. */
#include "record/arguments.h"
#include "record/call.h"

#define PARAMETER(n) rw_word argument##n
#define ARGUMENT(n) argument##n

/* A function without arguments gets one that it never uses. */
#define WRAPPER(symbol, entry, arity)                                            \
    __attribute__((visibility("default"))) int symbol(RW_LIST(arity, PARAMETER)) \
    {                                                                            \
        rw_word args[] = {0, RW_LIST(arity, ARGUMENT)};                          \
        return rw_intercept(entry, args, __builtin_return_address(0));           \
    }

#define F(name, arity, shape, form)               \
    WRAPPER(MPI_##name, 2 * RW_MPI_##name, arity) \
    WRAPPER(PMPI_##name, 2 * RW_MPI_##name + 1, arity)
#include "trace/functions.def"
