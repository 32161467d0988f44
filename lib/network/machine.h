/* The machine that traffic is costed on, and where the ranks are on it: what the trace recorded,
 * overridden by the user's options. Each node has one full-duplex link to a single switch. */
#ifndef RW_NETWORK_MACHINE_H
#define RW_NETWORK_MACHINE_H

#include "network/placement.h"
#include "profile/profile.h"

/* As typed, or NULL. */
struct rw_machine_options {
    const char *network, *ranks_per_node, *placement, *bandwidth, *latency;
};

struct rw_machine {
    int32_t nodes;
    double bandwidth; /* bytes a second, each way on each link */
    double latency;   /* seconds a message between nodes */
    bool bandwidth_given, latency_given;
    bool recorded_nodes;     /* its nodes are the profile's, with as many ranks each as they had */
    bool recorded_placement; /* and the ranks are where they ran */
    int32_t *node_of;        /* RW_NO_NODE for a rank whose trace is missing */
    enum rw_policy policy;
};

int rw_machine_make(struct rw_machine *machine, const struct rw_profile *profile,
                    const struct rw_machine_options *options, struct rw_error *error);
void rw_machine_free(struct rw_machine *machine);

#endif
