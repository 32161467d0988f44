#include "network/cost.h"

#include <stdlib.h>

struct node_tally {
    uint64_t out, in;
    /* For the group in hand: its members here, and what ranks here send to each member. */
    uint64_t members, each;
};

struct tally {
    const int32_t *node_of;
    struct node_tally *nodes;
    uint64_t *rank_messages;
    struct rw_cost cost;
};

static void leave_node(struct tally *tally, int32_t source, uint64_t bytes, uint64_t messages)
{
    tally->nodes[tally->node_of[source]].out += bytes;
    tally->rank_messages[source] += messages;
    tally->cost.off_node_bytes += bytes;
    tally->cost.off_node_messages += messages;
}

static void add_flow(struct tally *tally, const struct rw_flow *flow)
{
    int32_t from = tally->node_of[flow->source], to = tally->node_of[flow->destination];
    tally->cost.bytes += flow->bytes;
    tally->cost.messages += flow->messages;
    if (from == to || from == RW_NO_NODE || to == RW_NO_NODE)
        return;
    leave_node(tally, flow->source, flow->bytes, flow->messages);
    tally->nodes[to].in += flow->bytes;
}

static struct node_tally *node_of_rank(const struct tally *tally, int32_t rank)
{
    return rank < 0 || tally->node_of[rank] == RW_NO_NODE ? NULL
                                                          : &tally->nodes[tally->node_of[rank]];
}

/* Takes time in the number of members plus sources, not their product. */
static void add_spreads(struct tally *tally, const struct rw_members *group,
                        const struct rw_spread *first, const struct rw_spread *end)
{
    uint64_t in_world = 0, placed = 0, each = 0;
    struct node_tally *node;
    for (int32_t i = 0; i < group->size; i++) {
        in_world += rw_members_at(group, i) >= 0;
        if ((node = node_of_rank(tally, rw_members_at(group, i)))) {
            node->members++;
            placed++;
        }
    }
    for (const struct rw_spread *spread = first; spread < end; spread++) {
        tally->cost.bytes += in_world * spread->bytes;
        tally->cost.messages += in_world * spread->messages;
        if ((node = node_of_rank(tally, spread->source))) {
            uint64_t remote = placed - node->members;
            leave_node(tally, spread->source, remote * spread->bytes, remote * spread->messages);
            node->each += spread->bytes;
            each += spread->bytes;
        }
    }
    for (int32_t i = 0; i < group->size; i++) {
        if ((node = node_of_rank(tally, rw_members_at(group, i)))) {
            node->in += each - node->each;
            node->members--;
        }
    }
    for (const struct rw_spread *spread = first; spread < end; spread++)
        if ((node = node_of_rank(tally, spread->source)))
            node->each = 0;
}

struct rw_cost rw_cost_of(const struct rw_traffic *traffic, const struct rw_machine *machine,
                          const int32_t *node_of)
{
    struct tally tally = {node_of, rw_allocate((size_t)machine->nodes, sizeof *tally.nodes),
                          .rank_messages = rw_allocate((size_t)traffic->ranks, sizeof(uint64_t))};
    RW_EACH (flow, &traffic->flows)
        add_flow(&tally, flow);
    const struct rw_spread *spreads = traffic->spreads.items;
    for (size_t first = 0, end = 0; first < traffic->spreads.count; first = end) {
        while (end < traffic->spreads.count && spreads[end].group == spreads[first].group)
            end++;
        add_spreads(&tally, &traffic->groups.items[spreads[first].group], spreads + first,
                    spreads + end);
    }

    struct rw_cost cost = tally.cost;
    uint64_t most_messages = 0;
    for (int32_t node = 0; node < machine->nodes; node++)
        cost.max_link_bytes =
            RW_MAX(cost.max_link_bytes, RW_MAX(tally.nodes[node].out, tally.nodes[node].in));
    for (int32_t rank = 0; rank < traffic->ranks; rank++)
        most_messages = RW_MAX(most_messages, tally.rank_messages[rank]);
    cost.hop_bytes = 2 * cost.off_node_bytes;
    cost.seconds =
        (double)cost.max_link_bytes / machine->bandwidth + (double)most_messages * machine->latency;
    free(tally.nodes);
    free(tally.rank_messages);
    return cost;
}
