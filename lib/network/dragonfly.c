/* Dragonflies, routed minimally. A link joins every two routers of a group, and every two groups.
 * A group's links to the groups that follow it are dealt out to its routers in turn. */
#include "network/topology.h"

#include <stdlib.h>

enum { ROUTERS, GROUPS, LONGEST_INNER_ROUTE = 3 };

static int32_t group_count(const struct rw_network *network)
{
    return network->levels[GROUPS].groups;
}

static int32_t group_routers(const struct rw_network *network)
{
    return network->levels[ROUTERS].groups / group_count(network);
}

static int32_t local_link(const struct rw_network *network, int32_t from, int32_t to)
{
    return 2 * network->nodes + from * group_routers(network) + to % group_routers(network);
}

static int32_t global_link(const struct rw_network *network, int32_t from, int32_t to)
{
    return local_link(network, network->levels[ROUTERS].groups, 0) + from * group_count(network) +
           to;
}

static int32_t gateway(const struct rw_network *network, int32_t group, int32_t other)
{
    int32_t groups = group_count(network), routers = group_routers(network);
    return group * routers + (other - group - 1 + groups) % groups % routers;
}

static int make(struct rw_network *network, const int32_t *numbers, int count,
                struct rw_error *error)
{
    double groups = numbers[0], routers = groups * numbers[1];
    if (rw_network_set_size(network, routers * numbers[2], routers * numbers[1] + groups * groups,
                            error))
        return -1;
    network->longest_route = LONGEST_INNER_ROUTE + 2;
    rw_add_even_level(network, numbers[2]);
    rw_add_even_level(network, numbers[2] * numbers[1]);
    if (count > 3) {
        network->capacities = rw_allocate((size_t)network->links, sizeof *network->capacities);
        for (int32_t link = 0; link < network->links; link++)
            network->capacities[link] = link < global_link(network, 0, 0) ? 1 : numbers[3];
    }
    return 0;
}

/* The second lane, after the global link, breaks the cycles through several groups. */
static int32_t route(const struct rw_network *network, int32_t from, int32_t to,
                     struct rw_hop *hops)
{
    const int32_t *router_of = network->levels[ROUTERS].group_of;
    int32_t here = network->levels[GROUPS].group_of[from];
    int32_t there = network->levels[GROUPS].group_of[to], at = router_of[from], count = 0;
    if (here != there) {
        if (at != gateway(network, here, there))
            hops[count++] =
                (struct rw_hop){.link = local_link(network, at, gateway(network, here, there))};
        hops[count++] = (struct rw_hop){.link = global_link(network, here, there)};
        at = gateway(network, there, here);
    }
    if (at != router_of[to])
        hops[count++] =
            (struct rw_hop){local_link(network, at, router_of[to]), RW_WHOLE, here != there};
    return count;
}

static int32_t distance(const struct rw_network *network, int32_t from, int32_t to)
{
    struct rw_hop hops[LONGEST_INNER_ROUTE];
    return route(network, from, to, hops);
}

static char *link_name(const struct rw_network *network, int32_t link)
{
    int32_t global = link - global_link(network, 0, 0), local = link - local_link(network, 0, 0);
    int32_t groups = group_count(network), routers = group_routers(network);
    if (global >= 0)
        return rw_format("group %d to %d", global / groups, global % groups);
    int32_t from = local / routers;
    return rw_format("router %d to %d", from, from - from % routers + local % routers);
}

static void load_local(const struct rw_network *network, int64_t from, int64_t to, uint64_t bytes,
                       uint64_t *loads)
{
    if (from != to)
        loads[local_link(network, (int32_t)from, (int32_t)to)] += 2 * bytes;
}

static void add_alltoall(const struct rw_network *network, const rw_end_list *ends, uint64_t *loads)
{
    int32_t router_size = network->nodes / network->levels[ROUTERS].groups;
    int32_t group_size = network->nodes / group_count(network);
    rw_end_list routers = rw_ends_by(ends, rw_key_quotient, &router_size);
    rw_end_list groups = rw_ends_by(ends, rw_key_quotient, &group_size);
    RW_EACH (router, &routers) {
        int32_t own = router->position / group_size;
        for (const struct rw_end *other = router + 1;
             other < routers.items + routers.count && other->position / group_size == own;
             other++) {
            load_local(network, router->key, other->key, router->sent * other->members, loads);
            load_local(network, other->key, router->key, other->sent * router->members, loads);
        }
        RW_EACH (group, &groups) {
            if (group->key == own)
                continue;
            int32_t gate = gateway(network, own, (int32_t)group->key);
            load_local(network, router->key, gate, router->sent * group->members, loads);
            loads[global_link(network, own, (int32_t)group->key)] +=
                2 * router->sent * group->members;
            load_local(network, gate, router->key, group->sent * router->members, loads);
        }
    }
    free(routers.items);
    free(groups.items);
}

const struct rw_topology rw_dragonfly_topology = {make, route, distance, link_name,
                                                  .add_alltoall = add_alltoall};
