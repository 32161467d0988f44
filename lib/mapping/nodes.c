#include "mapping/nodes.h"

#include <stdlib.h>

_Static_assert((int)RW_MOST_DIMENSIONS <= (int)RW_MOST_TARGET_DIMENSIONS, "grids must fit");

static float node_distance(const void *context, int32_t a, int32_t b)
{
    const struct rw_machine *machine = context;
    return (float)rw_distance(&machine->network, rw_position_of(machine, a),
                              rw_position_of(machine, b));
}

static int by_groups(const void *left, const void *right, void *context)
{
    const struct rw_machine *machine = context;
    int32_t a = rw_position_of(machine, *(const int32_t *)left),
            b = rw_position_of(machine, *(const int32_t *)right);
    int order = 0;
    for (int level = machine->network.level_count - 1; level >= 0 && !order; level--)
        order = RW_ORDER(machine->network.levels[level].group_of[a],
                         machine->network.levels[level].group_of[b]);
    return order ? order : RW_ORDER(a, b);
}

static int32_t *coordinates_of(const struct rw_machine *machine)
{
    const struct rw_network *network = &machine->network;
    int32_t *coordinates = rw_allocate((size_t)machine->nodes * (size_t)network->dimensions,
                                       sizeof *coordinates),
            *next = coordinates;
    for (int32_t node = 0; node < machine->nodes; node++) {
        int32_t position = rw_position_of(machine, node);
        for (int dimension = 0; dimension < network->dimensions; dimension++) {
            *next++ = position % network->extents[dimension];
            position /= network->extents[dimension];
        }
    }
    return coordinates;
}

struct rw_target rw_target_of_nodes(const struct rw_machine *machine, const int32_t *sizes)
{
    const struct rw_network *network = &machine->network;
    struct rw_target target = {machine->nodes,
                               sizes,
                               network->dimensions || network->level_count ? node_distance : NULL,
                               machine,
                               network->dimensions,
                               coordinates_of(machine),
                               .order = rw_identity(machine->nodes)};
    qsort_r(target.order, (size_t)machine->nodes, sizeof *target.order, by_groups, (void *)machine);
    rw_target_finish(&target);
    return target;
}
