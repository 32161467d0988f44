/* Neighbourhood collectives on each kind of topology, over three ranks in reverse world order. */
#include "forms.h"

enum { RANKS = 3, DEGREE = 4, BLOCK = 4, STRIDE = 16 };

struct side {
    element_count counts[DEGREE];
    displacement offsets[DEGREE];
    MPI_Aint byte_offsets[DEGREE];
    MPI_Datatype types[DEGREE];
};

static int own_rank(void)
{
    return RANKS - 1 - world_rank;
}

/* An edge to MPI_PROC_NULL gets a count too, which must come to nothing. */
static int edge_count(int source, int destination)
{
    if (source == MPI_PROC_NULL || destination == MPI_PROC_NULL)
        return 5;
    return 1 + source + 2 * destination;
}

static void exchange(MPI_Comm comm, const int sources[DEGREE], const int destinations[DEGREE])
{
    static double out[DEGREE * STRIDE], in[DEGREE * STRIDE];
    struct side send, receive;
    element_count gathered[DEGREE];
    for (int i = 0; i < DEGREE; i++) {
        send.counts[i] = edge_count(own_rank(), destinations[i]);
        receive.counts[i] = edge_count(sources[i], own_rank());
        gathered[i] = sources[i] == MPI_PROC_NULL ? 5 : sources[i] + 1;
        send.offsets[i] = receive.offsets[i] = i * STRIDE;
        send.byte_offsets[i] = receive.byte_offsets[i] = i * STRIDE * (int)sizeof(double);
        send.types[i] = receive.types[i] = MPI_DOUBLE;
    }

    EVERY_FORM(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, out, BLOCK, MPI_INT, in, BLOCK,
               MPI_INT, comm);
    EVERY_FORM(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, out, own_rank() + 1, MPI_INT, in,
               gathered, receive.offsets, MPI_INT, comm);
    EVERY_FORM(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, BLOCK, MPI_INT, in, BLOCK,
               MPI_INT, comm);
    EVERY_FORM(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, send.counts, send.offsets,
               MPI_INT, in, receive.counts, receive.offsets, MPI_INT, comm);
    EVERY_FORM(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, send.counts, send.byte_offsets,
               send.types, in, receive.counts, receive.byte_offsets, receive.types, comm);
}

/* Open along its length; its width of 1 wraps, so each rank is twice its own neighbour. */
static void cartesian(void)
{
    MPI_Comm comm;
    int neighbours[DEGREE];
    CALL(MPI_Cart_create, reversed_world(), 2, (int[]){RANKS, 1}, (int[]){0, 1}, 0, &comm);
    MPI_Cart_shift(comm, 0, 1, &neighbours[0], &neighbours[1]);
    MPI_Cart_shift(comm, 1, 1, &neighbours[2], &neighbours[3]);
    exchange(comm, neighbours, neighbours);
}

/* A star around rank 0. */
static void graph(void)
{
    MPI_Comm comm;
    int neighbours[DEGREE] = {0};
    CALL(MPI_Graph_create, reversed_world(), RANKS, (int[]){2, 3, 4}, (int[]){2, 1, 0, 0}, 0,
         &comm);
    MPI_Graph_neighbors(comm, own_rank(), own_rank() == 0 ? 2 : 1, neighbours);
    exchange(comm, neighbours, neighbours);
}

/* The edges 0->2, 0->1, 1->2 and 2->0. */
static void adjacent_graph(void)
{
    static const int sources[RANKS][DEGREE] = {{2}, {0}, {1, 0}}, in_degree[] = {1, 1, 2};
    static const int destinations[RANKS][DEGREE] = {{2, 1}, {2}, {0}}, out_degree[] = {2, 1, 1};
    MPI_Comm comm;
    int rank = own_rank();
    CALL(MPI_Dist_graph_create_adjacent, reversed_world(), in_degree[rank], sources[rank],
         MPI_UNWEIGHTED, out_degree[rank], destinations[rank], MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
         &comm);
    exchange(comm, sources[rank], destinations[rank]);
}

/* The same edges with weights, all given by one rank, so the others' arguments tell nothing. */
static void distributed_graph(void)
{
    MPI_Comm comm;
    int sources[DEGREE] = {0}, destinations[DEGREE] = {0}, weights[2][DEGREE];
    int in_degree, out_degree, weighted;
    CALL(MPI_Dist_graph_create, reversed_world(), world_rank == 0 ? RANKS : 0, (int[]){0, 1, 2},
         (int[]){2, 1, 1}, (int[]){2, 1, 2, 0}, (int[]){9, 9, 9, 9}, MPI_INFO_NULL, 0, &comm);
    MPI_Dist_graph_neighbors_count(comm, &in_degree, &out_degree, &weighted);
    MPI_Dist_graph_neighbors(comm, in_degree, sources, weights[0], out_degree, destinations,
                             weights[1]);
    exchange(comm, sources, destinations);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"cartesian", cartesian},
        {"graph", graph},
        {"adjacent_graph", adjacent_graph},
        {"distributed_graph", distributed_graph},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
