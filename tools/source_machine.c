#include "source_machine.h"

#include "profile/matrix_market.h"

#include <stdlib.h>

bool rw_ran_with(const struct rw_profile *profile, const char *ranks_per_node)
{
    char *end;
    long per_node = strtol(ranks_per_node, &end, 10);
    long *loads = rw_allocate(profile->nodes.count, sizeof *loads);
    bool same = !*end && profile->nodes.count > 1;
    for (int32_t rank = 0; same && rank < profile->rank_count; rank++)
        same = profile->ranks[rank].node != RW_NO_NODE &&
               ++loads[profile->ranks[rank].node] <= per_node;
    same = same && per_node <= profile->rank_count &&
           per_node * (long)profile->nodes.count == profile->rank_count;
    free(loads);
    return same;
}

int rw_machine_for_source(struct rw_machine *machine, const struct rw_profile *profile,
                          const struct rw_machine_options *options, struct rw_error *error)
{
    struct rw_machine_options settled = *options;
    if (settled.ranks_per_node && !settled.placement &&
        rw_ran_with(profile, settled.ranks_per_node))
        settled.ranks_per_node = NULL;
    if (rw_machine_make(machine, profile, &settled, error))
        return -1;
    if (!rw_is_bare_traffic(profile))
        return 0;
    machine->recorded_placement = false;
    if (!options->latency && profile->lacks & RW_LACKS_MESSAGE_COUNTS) {
        machine->latency = machine->overhead = 0;
        machine->latency_given = false;
        machine->latency_file = NULL;
        for (int level = 0; level < RW_INSIDE_LEVELS; level++)
            machine->inside[level].latency = 0;
    }
    return 0;
}
