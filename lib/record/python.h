/* The Python lines behind a call from mpi4py. */
#ifndef RW_RECORD_PYTHON_H
#define RW_RECORD_PYTHON_H

#include "trace/definitions.h"

/* One of them might hold the interpreter's lock while it waits for our message. The stack is then
 * safe to ask for only after the call, when mpi4py takes that lock anyway. */
bool rw_python_has_other_threads(void);
/* Fills in up to `depth` frames; none if no Python code is running on this thread. */
void rw_python_stack(struct rw_stack *stack, uint32_t depth);

#endif
