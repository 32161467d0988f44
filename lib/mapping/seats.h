/* Gives each rank of a plan a host and CPUs. A node keeps the bindings that it was recorded with,
 * and hands them to its new ranks in rank order, so threads keep their cores. */
#ifndef RW_MAPPING_SEATS_H
#define RW_MAPPING_SEATS_H

#include "network/machine.h"

struct rw_seat {
    int32_t node;
    int32_t local_rank;
    const char *host, *cpus; /* NULL on a machine other than the recorded one */
};

/* One for each rank. The caller frees the array; its strings are the profile's. */
struct rw_seat *rw_assign_seats(const struct rw_profile *profile, const struct rw_machine *machine,
                                const int32_t *node_of);

#endif
