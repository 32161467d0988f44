/* Splits a graph into parts of exact sizes, cutting little weight. */
#ifndef RW_MAPPING_PARTITION_H
#define RW_MAPPING_PARTITION_H

#include "mapping/graph.h"

struct rw_partition {
    const struct rw_graph *graph;
    int32_t parts;
    const int32_t *sizes; /* each at least 1, and adding up to the vertices */
    int32_t *part_of;
};

/* Grows one part after another along the heaviest edges. Exact on chains and rings. */
void rw_partition_by_growing(const struct rw_partition *partition);
/* Multilevel bisection by METIS, with its sizes then made exact. */
void rw_partition_multilevel(const struct rw_partition *partition);
/* Swaps pairs of vertices for as long as that cuts less. */
void rw_partition_refine(const struct rw_partition *partition);

#endif
