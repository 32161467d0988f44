/* The node's hardware, as hwloc XML. */
#ifndef RW_RECORD_TOPOLOGY_H
#define RW_RECORD_TOPOLOGY_H

#include "trace/bytes.h"

void rw_put_topology_fact(struct rw_buffer *facts);

#endif
