/* The BLAS, LAPACK and FFT libraries that are loaded. Which of MKL's kernels is among them
 * tells the instruction set that it chose. */
#ifndef RW_RECORD_MATH_LIBRARIES_H
#define RW_RECORD_MATH_LIBRARIES_H

#include "trace/bytes.h"

/* Their paths, each ended by a NUL. */
void rw_put_math_libraries(struct rw_buffer *facts);

#endif
