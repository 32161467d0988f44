/* Starts the recording with MPI, and ends it with MPI. */
#ifndef RW_RECORD_LIFECYCLE_H
#define RW_RECORD_LIFECYCLE_H

#include <stdbool.h>

/* Before a call that starts MPI. False if this process will not record. */
bool rw_prepare_to_start(void);
/* After that call succeeded, with the address of its session, or NULL for MPI_Init.
 * Returns whether recording is on. */
bool rw_start(const void *session);

#endif
