/* Passes each vertex too many along the cheapest chain of sites that ends at one with room, which
 * Dijkstra's algorithm finds. */
#include "mapping/balance.h"

#include "mapping/anneal.h"

#include <math.h>
#include <stdlib.h>

/* Past this many sites, a vertex goes straight to the nearest one with room. */
enum { MOST_VISITS = 256 };
/* A move takes the vertex's degree to price, so a vertex tries the sites of only as many partners
 * as this many visits to its edges allow. */
enum { MOST_EDGE_VISITS = 64 * 64 };

struct site {
    RW_ARRAY(int32_t) members;
    float cost;     /* of the chain that reaches it */
    int32_t comer;  /* the vertex that would come here on that chain */
    int32_t search; /* the last one that reached it */
    int32_t priced; /* the last vertex whose move here that search has priced, counted from 1 */
    bool settled;
};

struct balancing {
    const struct rw_graph *graph;
    const struct rw_target *target;
    int32_t *site_of, search;
    struct site *sites;
    RW_ARRAY(int32_t) frontier;
};

static int32_t excess(const struct balancing *state, int32_t site)
{
    return (int32_t)state->sites[site].members.count - state->target->sizes[site];
}

static void move(const struct balancing *state, int32_t vertex, int32_t to)
{
    struct site *from = &state->sites[state->site_of[vertex]];
    RW_EACH (member, &from->members)
        if (*member == vertex)
            *member = from->members.items[--from->members.count];
    *RW_PUSH(&state->sites[to].members) = vertex;
    state->site_of[vertex] = to;
}

static void reach(struct balancing *state, int32_t vertex, int32_t to)
{
    struct site *site = &state->sites[to];
    if (site->search != state->search) {
        *site = (struct site){site->members, INFINITY, .search = state->search};
        *RW_PUSH(&state->frontier) = to;
    }
    if (site->settled || site->priced == vertex + 1)
        return;
    site->priced = vertex + 1;
    float step = rw_move_cost(state->graph, state->target, state->site_of, vertex, to),
          cost = state->sites[state->site_of[vertex]].cost + RW_MAX(step, 0);
    if (cost < site->cost) {
        site->cost = cost;
        site->comer = vertex;
    }
}

static int32_t take_cheapest(struct balancing *state)
{
    int32_t *best = state->frontier.items;
    for (size_t i = 1; i < state->frontier.count; i++)
        if (state->sites[state->frontier.items[i]].cost < state->sites[*best].cost)
            best = &state->frontier.items[i];
    int32_t site = *best;
    *best = state->frontier.items[--state->frontier.count];
    return site;
}

static int32_t nearest_with_room(const struct balancing *state, int32_t from)
{
    int32_t nearest = -1;
    for (int32_t site = 0; site < state->target->sites; site++)
        if (excess(state, site) < 0 &&
            (nearest < 0 || rw_distance_between(state->target, from, site) <
                                rw_distance_between(state->target, from, nearest)))
            nearest = site;
    return nearest;
}

static void shed_one(struct balancing *state, int32_t full)
{
    const struct rw_graph *graph = state->graph;
    int32_t site = full, fallback = nearest_with_room(state, full);
    state->frontier.count = 0;
    state->sites[full] = (struct site){state->sites[full].members, .search = ++state->search};
    for (int visits = 0; excess(state, site) >= 0; visits++) {
        state->sites[site].settled = true;
        RW_EACH (member, &state->sites[site].members) {
            reach(state, *member, fallback);
            const int32_t *partners = graph->neighbors + graph->first[*member];
            size_t degree = rw_degree(graph, *member);
            for (size_t i = 0; i < degree && i * degree < MOST_EDGE_VISITS; i++)
                reach(state, *member, state->site_of[partners[i]]);
        }
        site = visits < MOST_VISITS && state->frontier.count ? take_cheapest(state) : fallback;
    }
    while (site != full) {
        int32_t comer = state->sites[site].comer, from = state->site_of[comer];
        move(state, comer, site);
        site = from;
    }
}

void rw_balance(const struct rw_graph *graph, const struct rw_target *target, int32_t *site_of)
{
    struct balancing state = {graph, target, site_of,
                              .sites = rw_allocate((size_t)target->sites, sizeof *state.sites)};
    for (int32_t vertex = 0; vertex < graph->vertices; vertex++)
        *RW_PUSH(&state.sites[site_of[vertex]].members) = vertex;
    for (int32_t site = 0; site < target->sites; site++)
        while (excess(&state, site) > 0)
            shed_one(&state, site);
    for (int32_t site = 0; site < target->sites; site++)
        free(state.sites[site].members.items);
    free(state.sites);
    free(state.frontier.items);
}
