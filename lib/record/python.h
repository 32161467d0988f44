/* The Python lines behind a call from mpi4py. */
#ifndef RW_RECORD_PYTHON_H
#define RW_RECORD_PYTHON_H

#include "trace/definitions.h"

/* Fills in up to `depth` frames; none if no Python code is running on this thread. */
void rw_python_stack(struct rw_stack *stack, uint32_t depth);

#endif
