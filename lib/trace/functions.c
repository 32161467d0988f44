#include "trace/functions.h"

const struct rw_function rw_functions[RW_FUNCTION_COUNT] = {
#define F(name, arity, shape, form) {"MPI_" #name, arity, RW_##shape, form},
#include "trace/functions.def"
};
