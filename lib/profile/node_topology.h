/* A recorded node's hardware. It is read from the trace on demand, as a large job has many. */
#ifndef RW_PROFILE_NODE_TOPOLOGY_H
#define RW_PROFILE_NODE_TOPOLOGY_H

#include "profile/profile.h"

#include <hwloc.h>

/* The caller destroys the topology. */
int rw_node_topology(const struct rw_profile *profile, int32_t node, hwloc_topology_t *topology,
                     struct rw_error *error);

#endif
