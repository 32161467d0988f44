/* The limits that the process's control group puts on it, under cgroup v1 or v2. */
#ifndef RW_RECORD_CGROUP_H
#define RW_RECORD_CGROUP_H

#include "trace/bytes.h"

void rw_put_cgroup_facts(struct rw_buffer *facts);

#endif
