#include "network/optical.h"

#include "network/topology.h"

#include <stdlib.h>

static int make(struct rw_network *network, const int32_t *numbers, int count,
                struct rw_error *error)
{
    network->dimensions = count;
    network->extents[0] = numbers[0];
    network->extents[1] = numbers[1];
    network->longest_route = 4;
    return rw_network_set_size(network, (double)numbers[0] * numbers[1], numbers[0] + numbers[1],
                               error);
}

static int32_t route(const struct rw_network *network, int32_t from, int32_t to,
                     struct rw_hop *hops)
{
    int32_t count = 0;
    if (rw_column_channel(network, from) != rw_column_channel(network, to))
        hops[count++] = (struct rw_hop){.link = rw_row_channel(network, from)};
    if (rw_row_channel(network, from) != rw_row_channel(network, to))
        hops[count++] = (struct rw_hop){.link = rw_column_channel(network, to)};
    return count;
}

static int32_t distance(const struct rw_network *network, int32_t from, int32_t to)
{
    struct rw_hop hops[2];
    return route(network, from, to, hops);
}

static char *link_name(const struct rw_network *network, int32_t link)
{
    int32_t column = link - rw_column_channel(network, 0);
    return column < 0 ? rw_format("row %d", link - rw_row_channel(network, 0))
                      : rw_format("column %d", column);
}

static void add_alltoall(const struct rw_network *network, const rw_end_list *ends, uint64_t *loads)
{
    int32_t width = network->extents[0];
    struct rw_end total = rw_ends_total(ends);
    uint64_t *column_members = rw_allocate((size_t)width, sizeof *column_members);
    uint64_t *row_sent = rw_allocate((size_t)network->extents[1], sizeof *row_sent);
    RW_EACH (end, ends) {
        column_members[end->position % width] += end->members;
        row_sent[end->position / width] += end->sent;
    }
    RW_EACH (end, ends) {
        loads[rw_row_channel(network, end->position)] +=
            2 * end->sent * (total.members - column_members[end->position % width]);
        loads[rw_column_channel(network, end->position)] +=
            2 * end->members * (total.sent - row_sent[end->position / width]);
    }
    free(column_members);
    free(row_sent);
}

const struct rw_topology rw_optical_topology = {make, route, distance, link_name,
                                                .add_alltoall = add_alltoall};
