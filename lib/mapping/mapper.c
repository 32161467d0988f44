#include "mapping/mapper.h"

#include "mapping/partition.h"

#include <stdlib.h>
#include <string.h>

/* A smaller gain is within the model's error, and not worth a change to a job script. */
static const double least_useful_gain = 0.02;

static void consider(struct rw_plan *plan, const struct rw_traffic *traffic,
                     const struct rw_machine *machine, const int32_t *node_of)
{
    struct rw_cost cost = rw_cost_of(traffic, machine, node_of);
    if (cost.seconds >= plan->before.seconds * (1 - least_useful_gain) ||
        cost.seconds > plan->after.seconds ||
        (cost.seconds == plan->after.seconds && cost.off_node_bytes >= plan->after.off_node_bytes))
        return;
    plan->after = cost;
    plan->improves = true;
    memcpy(plan->node_of, node_of, (size_t)traffic->ranks * sizeof *node_of);
}

struct rw_plan rw_plan_make(const struct rw_traffic *traffic, const struct rw_machine *machine,
                            enum rw_effort effort)
{
    size_t ranks = (size_t)traffic->ranks;
    struct rw_cost before = rw_cost_of(traffic, machine, machine->node_of);
    struct rw_plan plan = {rw_duplicate(machine->node_of, ranks, sizeof(int32_t)), before, before,
                           false};
    if (machine->nodes == 1 || machine->nodes == traffic->ranks)
        return plan;

    int32_t *loads = rw_node_loads(machine->node_of, traffic->ranks, machine->nodes);
    int32_t *node_of = rw_allocate(ranks, sizeof *node_of);
    for (enum rw_policy policy = 0; policy < RW_POLICY_CUSTOM; policy++) {
        rw_place(policy, loads, machine->nodes, node_of);
        consider(&plan, traffic, machine, node_of);
    }
    if (effort == RW_FULL_SEARCH) {
        void (*const starts[])(const struct rw_partition *) = {rw_partition_by_growing,
                                                               rw_partition_multilevel};
        struct rw_graph graph = rw_graph_make(traffic, machine);
        struct rw_partition partition = {&graph, machine->nodes, loads, node_of};
        for (size_t i = 0; i < RW_LENGTH(starts); i++) {
            starts[i](&partition);
            consider(&plan, traffic, machine, node_of);
            rw_partition_refine(&partition);
            consider(&plan, traffic, machine, node_of);
        }
        rw_graph_free(&graph);
    }
    free(node_of);
    free(loads);
    return plan;
}

void rw_plan_free(struct rw_plan *plan)
{
    free(plan->node_of);
}
