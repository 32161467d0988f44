/* Traffic as an undirected graph, weighted by what each pair costs when it is split across nodes.
 */
#ifndef RW_MAPPING_GRAPH_H
#define RW_MAPPING_GRAPH_H

#include "network/machine.h"

/* The edges of vertex v are first[v] up to first[v + 1]. */
struct rw_graph {
    int32_t vertices;
    size_t *first;
    int32_t *neighbors;
    double *weights;
};

struct rw_graph rw_graph_make(const struct rw_traffic *traffic, const struct rw_machine *machine);
void rw_graph_free(struct rw_graph *graph);

#endif
