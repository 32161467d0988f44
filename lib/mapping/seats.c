#include "mapping/seats.h"

#include <stdlib.h>

struct rw_seating rw_seat_in_order(const struct rw_machine *machine,
                                   const struct rw_bindings *bindings, const int32_t *node_of,
                                   int32_t ranks)
{
    size_t nodes = (size_t)machine->nodes;
    struct rw_seating seating = {ranks, machine->nodes,
                                 rw_allocate((size_t)ranks, sizeof *seating.seats),
                                 rw_duplicate(machine->hosts, nodes, sizeof *seating.hosts),
                                 rw_allocate(nodes, sizeof *seating.loads)};
    for (int32_t rank = 0; rank < ranks; rank++) {
        int32_t node = node_of[rank], slot = seating.loads[node]++;
        seating.seats[rank] =
            (struct rw_seat){node, slot, bindings->offered[bindings->first[node] + (size_t)slot]};
    }
    return seating;
}

struct rw_parts rw_ranks_by_node(const struct rw_seating *seating)
{
    int32_t *node_of = rw_allocate((size_t)seating->ranks, sizeof *node_of);
    for (int32_t rank = 0; rank < seating->ranks; rank++)
        node_of[rank] = seating->seats[rank].node;
    struct rw_parts lists = rw_parts_list(node_of, seating->ranks, seating->nodes);
    free(node_of);
    return lists;
}

struct tally {
    const struct rw_seating *seating;
    const struct rw_machine *machine;
    double *seconds;
    struct rw_seating_cost cost;
};

static void add(struct tally *tally, int32_t source, int32_t destination, uint64_t bytes,
                uint64_t messages)
{
    const struct rw_seat *from = &tally->seating->seats[source],
                         *to = &tally->seating->seats[destination];
    if (from == to || from->node != to->node)
        return;
    enum rw_inside_level level = rw_shared_level(&from->binding, &to->binding);
    const struct rw_speed *speed = &tally->machine->inside[level];
    tally->cost.bytes[level] += bytes;
    tally->seconds[source] += (double)bytes / speed->bandwidth + (double)messages * speed->latency;
    tally->cost.seconds = RW_MAX(tally->cost.seconds, tally->seconds[source]);
}

struct rw_seating_cost rw_seating_cost_of(const struct rw_seating *seating,
                                          const struct rw_traffic *traffic,
                                          const struct rw_machine *machine)
{
    struct tally tally = {seating, machine,
                          .seconds = rw_allocate((size_t)seating->ranks, sizeof(double))};
    RW_EACH (flow, &traffic->flows)
        add(&tally, flow->source, flow->destination, flow->bytes, flow->messages);
    struct rw_parts lists = rw_ranks_by_node(seating);
    /* Spreads come group by group. A member is marked with its group's number, counted from 1. */
    uint32_t *mark = rw_allocate((size_t)seating->ranks, sizeof *mark), marked = 0;
    RW_EACH (spread, &traffic->spreads) {
        const struct rw_members *group = &traffic->groups.items[spread->group];
        for (int32_t i = 0; marked != spread->group + 1 && i < group->size; i++)
            if (rw_members_at(group, i) >= 0)
                mark[rw_members_at(group, i)] = spread->group + 1;
        marked = spread->group + 1;
        int32_t node = seating->seats[spread->source].node;
        for (int32_t i = lists.first[node]; i < lists.first[node + 1]; i++)
            if (mark[lists.members[i]] == marked)
                add(&tally, spread->source, lists.members[i], spread->bytes, spread->messages);
    }
    free(mark);
    rw_parts_free(&lists);
    free(tally.seconds);
    return tally.cost;
}

void rw_seating_free(struct rw_seating *seating)
{
    free(seating->seats);
    free(seating->hosts);
    free(seating->loads);
}
