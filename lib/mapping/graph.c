#include "mapping/graph.h"

#include <stdlib.h>

/* A larger group stands in as this many edges a member, to the members that follow it. */
enum { MOST_EDGES_A_SPREAD = 32 };

static void connect(rw_flow_list *edges, int32_t a, int32_t b, uint64_t bytes, uint64_t messages)
{
    if (a == b || b < 0)
        return;
    *RW_PUSH(edges) = (struct rw_flow){a, b, bytes, .messages = messages};
    *RW_PUSH(edges) = (struct rw_flow){b, a, bytes, .messages = messages};
}

static void connect_spread(rw_flow_list *edges, const struct rw_members *group,
                           const struct rw_spread *spread)
{
    int32_t own = rw_members_find(group, spread->source),
            count = RW_MIN(group->size, MOST_EDGES_A_SPREAD);
    uint64_t share = (uint64_t)(group->size / count);
    for (int32_t i = 1; i <= count; i++)
        connect(edges, spread->source, rw_members_at(group, (own + i) % group->size),
                share * spread->bytes, share * spread->messages);
}

struct rw_graph rw_graph_make(const struct rw_traffic *traffic, const struct rw_machine *machine)
{
    struct rw_traffic edges = rw_traffic_part(traffic);
    RW_EACH (flow, &traffic->flows)
        connect(&edges.flows, flow->source, flow->destination, flow->bytes, flow->messages);
    /* An all-to-all over the whole job costs the same under every placement. */
    RW_EACH (spread, &traffic->spreads)
        if (traffic->groups.items[spread->group].size != traffic->ranks)
            connect_spread(&edges.flows, &traffic->groups.items[spread->group], spread);
    rw_traffic_settle(&edges);

    struct rw_graph graph = {traffic->ranks,
                             rw_allocate((size_t)traffic->ranks + 1, sizeof *graph.first),
                             rw_allocate(edges.flows.count, sizeof *graph.neighbors),
                             rw_allocate(edges.flows.count, sizeof *graph.weights)};
    /* A node's ranks share its link, but wait out their latencies side by side. */
    double bytes_a_message =
        machine->latency * machine->bandwidth * machine->nodes / traffic->ranks;
    for (size_t i = 0; i < edges.flows.count; i++) {
        const struct rw_flow *edge = &edges.flows.items[i];
        graph.first[edge->source + 1]++;
        graph.neighbors[i] = edge->destination;
        graph.weights[i] = (double)edge->bytes + (double)edge->messages * bytes_a_message;
    }
    for (int32_t vertex = 0; vertex < graph.vertices; vertex++)
        graph.first[vertex + 1] += graph.first[vertex];
    rw_traffic_part_free(&edges);
    return graph;
}

void rw_graph_free(struct rw_graph *graph)
{
    free(graph->first);
    free(graph->neighbors);
    free(graph->weights);
}
