/* Trees, routed up and then down. In a k-ary n-tree all the switches at the top of one subtree
 * count as one group with many links up, chosen by destination (d-mod-k routing). One switch is a
 * tree with no levels. */
#include "network/tree.h"

#include "network/topology.h"

#include <math.h>
#include <stdlib.h>

enum { UP, DOWN };

static int make(struct rw_network *network, const int32_t *numbers, int count,
                struct rw_error *error)
{
    int32_t radix = numbers[0], height = numbers[1];
    double taper = count > 2 ? numbers[2] : RW_MAX(network->taper, 1);
    if (count > 2 && network->taper > 0 && network->taper != taper)
        return RW_FAIL(error, "--taper gives it a second taper");
    if (radix < 2 || fmod(radix, taper) != 0)
        return RW_FAIL(error, "K must be at least 2, and a whole multiple of the taper");
    double nodes = pow(radix, height);
    if (rw_network_set_size(network, nodes, 2.0 * (height - 1) * nodes / taper, error))
        return -1;
    network->taper = taper;
    network->longest_route = 2 * height;
    for (int32_t size = radix, link = 2 * network->nodes; size < network->nodes; size *= radix) {
        struct rw_level *level = rw_add_even_level(network, size);
        level->width = (int32_t)(size / taper);
        level->first_link = rw_allocate((size_t)level->groups, sizeof *level->first_link);
        for (int32_t group = 0; group < level->groups; group++, link += 2 * level->width)
            level->first_link[group] = link;
    }
    return 0;
}

static int depth_of(const int32_t *parent_of, int32_t at)
{
    int depth = 0;
    for (; parent_of[at] != RW_NO_SWITCH && depth <= RW_MOST_LEVELS; at = parent_of[at])
        depth++;
    return depth;
}

/* Groups the nodes by their switch at this depth, and moves `at` on to the switches above. */
static void add_level(struct rw_network *network, const int32_t *parent_of, size_t switches,
                      int32_t *at, int depth)
{
    struct rw_level level = {0, rw_allocate((size_t)network->nodes, sizeof(int32_t)), 1,
                             rw_allocate(switches, sizeof(int32_t))};
    int32_t *numbers = rw_allocate(switches, sizeof *numbers); /* counted from 1 */
    for (int32_t node = 0; node < network->nodes; node++) {
        bool here = depth_of(parent_of, at[node]) == depth;
        if (!numbers[at[node]]) {
            level.first_link[level.groups] = here ? network->links : -1;
            network->links += here ? 2 : 0;
            numbers[at[node]] = ++level.groups;
        }
        level.group_of[node] = numbers[at[node]] - 1;
        at[node] = here ? parent_of[at[node]] : at[node];
    }
    free(numbers);
    network->levels[network->level_count++] = level;
}

static void set_capacities(struct rw_network *network)
{
    double *capacities = rw_allocate((size_t)network->links, sizeof *capacities);
    for (const struct rw_level *level = network->levels;
         level < network->levels + network->level_count; level++)
        for (int32_t node = 0; node < network->nodes; node++)
            if (level->first_link[level->group_of[node]] >= 0)
                capacities[level->first_link[level->group_of[node]]]++;
    for (int32_t link = 2 * network->nodes; link < network->links; link += 2)
        capacities[link] = capacities[link + 1] = RW_MAX(capacities[link] / network->taper, 1);
    network->capacities = capacities;
}

static bool all_equal(const int32_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (values[i] != values[0])
            return false;
    return true;
}

int rw_tree_from_switches(struct rw_network *network, const int32_t *parent_of, size_t switches,
                          const int32_t *switch_of, size_t nodes, struct rw_error *error)
{
    int deepest = 0;
    for (size_t node = 0; node < nodes; node++)
        deepest = RW_MAX(deepest, depth_of(parent_of, switch_of[node]));
    if (deepest >= RW_MOST_LEVELS)
        return RW_FAIL(error, "the switches are nested over %d deep", RW_MOST_LEVELS);
    if (rw_network_set_size(network, (double)nodes, 0, error))
        return -1;
    network->kind = RW_TREE;
    network->taper = RW_MAX(network->taper, 1);
    int32_t *at = rw_duplicate(switch_of, nodes, sizeof *at);
    for (int depth = deepest; depth >= 0 && !all_equal(at, nodes); depth--)
        add_level(network, parent_of, switches, at, depth);
    free(at);
    network->longest_route = 2 * network->level_count + 2;
    set_capacities(network);
    return 0;
}

/* The link of a position's group that traffic for `to` takes, or a negative number. */
static int32_t link_of(const struct rw_level *level, int32_t position, int32_t to, int direction)
{
    int32_t first = level->first_link[level->group_of[position]];
    return first < 0 ? -1 : first + 2 * (to % level->width) + direction;
}

static int32_t route(const struct rw_network *network, int32_t from, int32_t to,
                     struct rw_hop *hops)
{
    int32_t count = 0, link;
    const struct rw_level *level = network->levels, *top = level + network->level_count;
    for (; level < top && level->group_of[from] != level->group_of[to]; level++)
        if ((link = link_of(level, from, to, UP)) >= 0)
            hops[count++] = (struct rw_hop){.link = link};
    while (level > network->levels)
        if ((link = link_of(--level, to, to, DOWN)) >= 0)
            hops[count++] = (struct rw_hop){.link = link};
    return count;
}

static int32_t distance(const struct rw_network *network, int32_t from, int32_t to)
{
    int32_t hops = 0;
    const struct rw_level *level = network->levels, *top = level + network->level_count;
    for (; level < top && level->group_of[from] != level->group_of[to]; level++)
        hops += (level->first_link[level->group_of[from]] >= 0) +
                (level->first_link[level->group_of[to]] >= 0);
    return hops;
}

static char *link_name(const struct rw_network *network, int32_t link)
{
    for (int i = 0; i < network->level_count; i++) {
        const struct rw_level *level = &network->levels[i];
        for (int32_t node = 0; node < network->nodes; node++) {
            int32_t first = level->first_link[level->group_of[node]];
            if (first >= 0 && link >= first && link < first + 2 * level->width)
                return rw_format("level %d over node %d %s", i + 1, node,
                                 (link - first) % 2 == UP ? "up" : "down");
        }
    }
    return rw_format("link %d", link);
}

static int64_t group_key(const void *context, int32_t position)
{
    return ((const struct rw_level *)context)->group_of[position];
}

static int64_t link_key(const void *context, int32_t position)
{
    const struct rw_level *level = context;
    return (int64_t)level->group_of[position] * level->width + position % level->width;
}

static void load_level(const struct rw_level *level, const rw_end_list *ends, uint64_t *loads)
{
    uint64_t all_sent = rw_ends_total(ends).sent;
    rw_end_list groups = rw_ends_by(ends, group_key, level);
    rw_end_list choices = rw_ends_by(ends, rw_key_remainder, &level->width);
    rw_end_list inside = rw_ends_by(ends, link_key, level);
    RW_EACH (group, &groups)
        if (level->first_link[group->key] >= 0)
            RW_EACH (choice, &choices)
                loads[link_of(level, group->position, choice->position, UP)] +=
                    2 * group->sent * choice->members;
    const struct rw_end *group = groups.items;
    RW_EACH (own, &inside) {
        while (group->key != level->group_of[own->position])
            group++;
        int32_t up = link_of(level, own->position, own->position, UP);
        if (up >= 0) {
            loads[up] -= 2 * group->sent * own->members;
            loads[up + DOWN] += 2 * (all_sent - group->sent) * own->members;
        }
    }
    free(groups.items);
    free(choices.items);
    free(inside.items);
}

static void add_alltoall(const struct rw_network *network, const rw_end_list *ends, uint64_t *loads)
{
    for (int level = 0; level < network->level_count; level++)
        load_level(&network->levels[level], ends, loads);
}

const struct rw_topology rw_tree_topology = {make, route, distance, link_name,
                                             .add_alltoall = add_alltoall};
