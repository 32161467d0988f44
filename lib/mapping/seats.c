#include "mapping/seats.h"

#include <stdlib.h>

static const char *owned_cpus(const struct rw_rank *rank)
{
    return rank->busy_threads > 1 && rank->thread_cpus ? rank->thread_cpus : rank->cpus;
}

struct rw_seat *rw_assign_seats(const struct rw_profile *profile, const struct rw_machine *machine,
                                const int32_t *node_of)
{
    size_t ranks = (size_t)profile->rank_count, nodes = (size_t)machine->nodes;
    struct rw_seat *seats = rw_allocate(ranks, sizeof *seats);
    int32_t *seated = rw_allocate(nodes, sizeof *seated);
    /* The recorded ranks of each node, as linked lists. */
    int32_t *first = rw_allocate(nodes, sizeof *first), *next = rw_allocate(ranks, sizeof *next);
    for (int32_t rank = profile->rank_count - 1; machine->recorded_nodes && rank >= 0; rank--) {
        next[rank] = first[profile->ranks[rank].node];
        first[profile->ranks[rank].node] = rank;
    }
    for (size_t rank = 0; rank < ranks; rank++) {
        int32_t node = node_of[rank];
        seats[rank] = (struct rw_seat){node, seated[node]++, NULL, NULL};
        if (machine->recorded_nodes) {
            seats[rank].host = profile->nodes.items[node].host;
            seats[rank].cpus = owned_cpus(&profile->ranks[first[node]]);
            first[node] = next[first[node]];
        }
    }
    free(seated);
    free(first);
    free(next);
    return seats;
}
