/* Finds a cheaper placement with as many ranks on each node as before. */
#ifndef RW_MAPPING_MAPPER_H
#define RW_MAPPING_MAPPER_H

#include "network/cost.h"

enum rw_effort { RW_PLAIN_POLICIES, RW_FULL_SEARCH };

struct rw_plan {
    int32_t *node_of;
    struct rw_cost before, after;
    bool improves; /* otherwise it is the machine's own placement */
};

/* Every rank must have a node. The same input gives the same plan. */
struct rw_plan rw_plan_make(const struct rw_traffic *traffic, const struct rw_machine *machine,
                            enum rw_effort effort);
void rw_plan_free(struct rw_plan *plan);

#endif
