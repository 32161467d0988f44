/* What some traffic costs on a machine under a placement. */
#ifndef RW_NETWORK_COST_H
#define RW_NETWORK_COST_H

#include "network/machine.h"

struct rw_cost {
    uint64_t bytes, messages;
    uint64_t off_node_bytes, off_node_messages;
    uint64_t hop_bytes;      /* summed over every link that they cross */
    uint64_t max_link_bytes; /* on the busiest directed link */
    /* Modelled: the busiest link's bytes over its bandwidth, plus one latency for each message
     * that the busiest rank sends off its node. Copies within a node are not counted. */
    double seconds;
};

/* Traffic to or from a rank with no known node counts in `bytes` and `messages` only. */
struct rw_cost rw_cost_of(const struct rw_traffic *traffic, const struct rw_machine *machine,
                          const int32_t *node_of);

#endif
