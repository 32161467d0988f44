#include "mapping/partition.h"

#include <metis.h>
#include <stdlib.h>

enum { UNASSIGNED = -1, METIS_ATTEMPTS = 4, MOST_PASSES = 8 };

typedef RW_ARRAY(int32_t) vertex_list;

/* The vertices of part p are members[first[p]] up to members[first[p + 1]]. */
struct membership {
    int32_t *first, *members;
};

static struct membership list_members(const struct rw_partition *partition)
{
    int32_t vertices = partition->graph->vertices;
    struct membership lists = {rw_allocate((size_t)partition->parts + 2, sizeof(int32_t)),
                               rw_allocate((size_t)vertices, sizeof(int32_t))};
    for (int32_t vertex = 0; vertex < vertices; vertex++)
        if (partition->part_of[vertex] != UNASSIGNED)
            lists.first[partition->part_of[vertex] + 2]++;
    for (int32_t part = 0; part < partition->parts; part++)
        lists.first[part + 2] += lists.first[part + 1];
    for (int32_t vertex = 0; vertex < vertices; vertex++)
        if (partition->part_of[vertex] != UNASSIGNED)
            lists.members[lists.first[partition->part_of[vertex] + 1]++] = vertex;
    return lists;
}

static void free_members(struct membership lists)
{
    free(lists.first);
    free(lists.members);
}

static double weight_into(const struct rw_partition *partition, int32_t vertex, int32_t part)
{
    const struct rw_graph *graph = partition->graph;
    double weight = 0;
    for (size_t edge = graph->first[vertex]; edge < graph->first[vertex + 1]; edge++)
        weight += partition->part_of[graph->neighbors[edge]] == part ? graph->weights[edge] : 0;
    return weight;
}

static void pull_neighbors(const struct rw_partition *partition, int32_t vertex, double *pull,
                           vertex_list *frontier)
{
    const struct rw_graph *graph = partition->graph;
    for (size_t edge = graph->first[vertex]; edge < graph->first[vertex + 1]; edge++) {
        int32_t neighbor = graph->neighbors[edge];
        if (partition->part_of[neighbor] != UNASSIGNED || graph->weights[edge] == 0)
            continue;
        if (pull[neighbor] == 0)
            *RW_PUSH(frontier) = neighbor;
        pull[neighbor] += graph->weights[edge];
    }
}

static int32_t most_pulled(const struct rw_partition *partition, const double *pull,
                           const vertex_list *frontier)
{
    int32_t best = UNASSIGNED;
    RW_EACH (vertex, frontier)
        if (partition->part_of[*vertex] == UNASSIGNED &&
            (best == UNASSIGNED || pull[*vertex] > pull[best]))
            best = *vertex;
    return best;
}

/* An empty part starts where the one before it would have gone on. */
static void fill_parts(const struct rw_partition *partition)
{
    struct membership lists = list_members(partition);
    double *pull = rw_allocate((size_t)partition->graph->vertices, sizeof *pull);
    vertex_list frontier = {0};
    int32_t seed = UNASSIGNED, lowest_free = 0;
    for (int32_t part = 0; part < partition->parts; part++) {
        for (int32_t i = lists.first[part]; i < lists.first[part + 1]; i++)
            pull_neighbors(partition, lists.members[i], pull, &frontier);
        for (int32_t size = lists.first[part + 1] - lists.first[part];
             size < partition->sizes[part]; size++) {
            int32_t vertex = size ? most_pulled(partition, pull, &frontier) : seed;
            while (partition->part_of[lowest_free] != UNASSIGNED)
                lowest_free++;
            vertex = vertex == UNASSIGNED ? lowest_free : vertex;
            partition->part_of[vertex] = part;
            pull_neighbors(partition, vertex, pull, &frontier);
        }
        seed = most_pulled(partition, pull, &frontier);
        RW_EACH (vertex, &frontier)
            pull[*vertex] = 0;
        frontier.count = 0;
    }
    free(frontier.items);
    free(pull);
    free_members(lists);
}

void rw_partition_by_growing(const struct rw_partition *partition)
{
    for (int32_t vertex = 0; vertex < partition->graph->vertices; vertex++)
        partition->part_of[vertex] = UNASSIGNED;
    fill_parts(partition);
}

static void shed_excess(const struct rw_partition *partition)
{
    struct membership lists = list_members(partition);
    for (int32_t part = 0; part < partition->parts; part++) {
        int32_t *members = lists.members + lists.first[part];
        for (int32_t size = lists.first[part + 1] - lists.first[part];
             size > partition->sizes[part];) {
            int32_t loosest = 0;
            for (int32_t i = 1; i < size; i++)
                if (weight_into(partition, members[i], part) <
                    weight_into(partition, members[loosest], part))
                    loosest = i;
            partition->part_of[members[loosest]] = UNASSIGNED;
            members[loosest] = members[--size];
        }
    }
    free_members(lists);
}

/* METIS adds up weights in 32 bits, so they are scaled to fit. */
static bool run_metis(const struct rw_partition *partition)
{
    const struct rw_graph *graph = partition->graph;
    idx_t vertices = graph->vertices, parts = partition->parts, constraints = 1, cut,
          options[METIS_NOPTIONS];
    size_t edges = graph->first[vertices];
    double total = 0;
    for (size_t edge = 0; edge < edges; edge++)
        total += graph->weights[edge];
    if (total == 0 || edges > 1U << 29)
        return false;
    idx_t *first = rw_allocate((size_t)vertices + 1, sizeof *first),
          *found = rw_allocate((size_t)vertices, sizeof *found);
    idx_t *neighbors = rw_allocate(edges, sizeof *neighbors),
          *weights = rw_allocate(edges, sizeof *weights);
    real_t *shares = rw_allocate((size_t)parts, sizeof *shares);
    for (idx_t vertex = 0; vertex <= vertices; vertex++)
        first[vertex] = (idx_t)graph->first[vertex];
    for (size_t edge = 0; edge < edges; edge++) {
        neighbors[edge] = graph->neighbors[edge];
        weights[edge] = 1 + (idx_t)(graph->weights[edge] / total * 0x1p29);
    }
    for (idx_t part = 0; part < parts; part++)
        shares[part] = (real_t)partition->sizes[part] / (real_t)vertices;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_NCUTS] = METIS_ATTEMPTS;
    bool done =
        METIS_PartGraphRecursive(&vertices, &constraints, first, neighbors, NULL, NULL, weights,
                                 &parts, shares, NULL, options, &cut, found) == METIS_OK;
    for (idx_t vertex = 0; done && vertex < vertices; vertex++)
        partition->part_of[vertex] = (int32_t)found[vertex];
    free(first);
    free(found);
    free(neighbors);
    free(weights);
    free(shares);
    return done;
}

void rw_partition_multilevel(const struct rw_partition *partition)
{
    if (partition->parts < 2 || !run_metis(partition)) {
        rw_partition_by_growing(partition);
        return;
    }
    shed_excess(partition);
    fill_parts(partition);
}

/* The other part that the vertex is most attached to, if moving there would gain. */
static int32_t better_part(const struct rw_partition *partition, int32_t vertex, double *into,
                           double *gain)
{
    const struct rw_graph *graph = partition->graph;
    int32_t own = partition->part_of[vertex], best = own;
    for (size_t edge = graph->first[vertex]; edge < graph->first[vertex + 1]; edge++)
        into[partition->part_of[graph->neighbors[edge]]] += graph->weights[edge];
    for (size_t edge = graph->first[vertex]; edge < graph->first[vertex + 1]; edge++)
        if (into[partition->part_of[graph->neighbors[edge]]] > into[best])
            best = partition->part_of[graph->neighbors[edge]];
    *gain = into[best] - into[own];
    for (size_t edge = graph->first[vertex]; edge < graph->first[vertex + 1]; edge++)
        into[partition->part_of[graph->neighbors[edge]]] = 0;
    return best;
}

static bool swap_if_better(const struct rw_partition *partition, struct membership lists,
                           int32_t *place, double *into)
{
    int32_t vertex = *place, own = partition->part_of[vertex], *partner = NULL;
    double gain, best = 0;
    int32_t target = better_part(partition, vertex, into, &gain);
    if (target == own)
        return false;
    partition->part_of[vertex] = target;
    for (int32_t *other = lists.members + lists.first[target];
         other < lists.members + lists.first[target + 1]; other++) {
        double total =
            gain + weight_into(partition, *other, own) - weight_into(partition, *other, target);
        if (total > best) {
            best = total;
            partner = other;
        }
    }
    if (partner) {
        *place = *partner;
        *partner = vertex;
    }
    partition->part_of[*place] = own;
    return partner;
}

void rw_partition_refine(const struct rw_partition *partition)
{
    struct membership lists = list_members(partition);
    double *into = rw_allocate((size_t)partition->parts, sizeof *into);
    bool swapped = true;
    for (int pass = 0; pass < MOST_PASSES && swapped; pass++) {
        swapped = false;
        for (int32_t i = 0; i < partition->graph->vertices; i++)
            swapped |= swap_if_better(partition, lists, &lists.members[i], into);
    }
    free(into);
    free_members(lists);
}
