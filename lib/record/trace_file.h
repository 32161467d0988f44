/* Creates this rank's trace file, and keeps it current where it cannot be mapped. */
#ifndef RW_RECORD_TRACE_FILE_H
#define RW_RECORD_TRACE_FILE_H

#include "base/error.h"
#include "trace/format.h"

#define RW_THREAD_NAME "rankwise-writer"

/* Opens rw_recorder's writer. */
int rw_trace_file_open(const struct rw_identity *identity, struct rw_error *error);
/* Once recording, starts the thread that writes out a buffered trace, if it needs one. */
void rw_trace_file_keep_written(void);

#endif
