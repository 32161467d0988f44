/* A trace directory as a source. Its files are read on all cores and merged in rank order, so
 * memory stays flat and the result does not depend on timing. */
#ifndef RW_PROFILE_TRACE_SOURCE_H
#define RW_PROFILE_TRACE_SOURCE_H

#include "profile/profile.h"

int rw_read_trace_directory(const char *source, struct rw_profile *profile,
                            rw_progress_listener *listener, struct rw_error *error);

#endif
