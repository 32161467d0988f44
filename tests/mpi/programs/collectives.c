/* Every collective on three ranks. A uniform block is 4 ints; rank r's varying block is r + 1. */
#include "forms.h"

enum { RANKS = 3, ROOT = 1, BLOCK = 4, STRIDE = 8 };

static int out[RANKS * STRIDE], in[RANKS * STRIDE];
static const element_count varying[RANKS] = {1, 2, 3};
static const displacement offsets[RANKS] = {0, STRIDE, 2 * STRIDE};

/* One side of a call names a block as a single element, so mixing up the two sides shows. */
static MPI_Datatype block_type(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous(BLOCK, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

/* The rank's own contribution. In place, MPI ignores the count and the type. */
struct part {
    void *buffer;
    int count;
    MPI_Datatype type;
};

static struct part own_part(int in_place, int count)
{
    if (in_place)
        return (struct part){MPI_IN_PLACE, 0, MPI_DATATYPE_NULL};
    return (struct part){out, count, MPI_INT};
}

static void rooted(int in_place)
{
    int root = world_rank == ROOT;
    struct part uniform = own_part(in_place && root, BLOCK);
    struct part own = own_part(in_place && root, world_rank + 1);

    /* Only the root's are significant; the others' crash whoever looks at them. */
    void *unmapped = (void *)8;
    void *all = root ? in : unmapped;
    int count = root ? 1 : 12345;
    const element_count *counts = root ? varying : unmapped;
    const displacement *places = root ? offsets : unmapped;
    MPI_Datatype block = root ? block_type() : MPI_DATATYPE_NULL;
    MPI_Datatype element = root ? MPI_INT : MPI_DATATYPE_NULL;

    EVERY_FORM(MPI_Bcast, MPI_Ibcast, in, BLOCK, MPI_INT, ROOT, WORLD);
    EVERY_FORM(MPI_Gather, MPI_Igather, uniform.buffer, uniform.count, uniform.type, all, count,
               block, ROOT, WORLD);
    EVERY_FORM(MPI_Gatherv, MPI_Igatherv, own.buffer, own.count, own.type, all, counts, places,
               element, ROOT, WORLD);
    EVERY_FORM(MPI_Scatter, MPI_Iscatter, all, count, block, uniform.buffer, uniform.count,
               uniform.type, ROOT, WORLD);
    EVERY_FORM(MPI_Scatterv, MPI_Iscatterv, all, counts, places, element, own.buffer, own.count,
               own.type, ROOT, WORLD);
    EVERY_FORM(MPI_Reduce, MPI_Ireduce, uniform.buffer, all, BLOCK, MPI_INT, MPI_MAX, ROOT, WORLD);
}

static void unrooted(int in_place)
{
    struct part uniform = own_part(in_place, BLOCK);
    struct part own = own_part(in_place, world_rank + 1);
    MPI_Datatype block = block_type();
    const void *source = uniform.buffer;

    EVERY_FORM(MPI_Allgather, MPI_Iallgather, source, uniform.count, uniform.type, in, 1, block,
               WORLD);
    EVERY_FORM(MPI_Allgatherv, MPI_Iallgatherv, source, own.count, own.type, in, varying, offsets,
               MPI_INT, WORLD);
    in[0] = out[0] = 100 + world_rank;
    EVERY_FORM(MPI_Allreduce, MPI_Iallreduce, source, in, BLOCK, MPI_INT, MPI_MAX, WORLD);
    EXPECT(in[0] == 100 + RANKS - 1);
    EVERY_FORM(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, source, in, BLOCK, MPI_INT,
               MPI_MAX, WORLD);
    EVERY_FORM(MPI_Reduce_scatter, MPI_Ireduce_scatter, source, in, varying, MPI_INT, MPI_MAX,
               WORLD);
    EVERY_FORM(MPI_Scan, MPI_Iscan, source, in, BLOCK, MPI_INT, MPI_MAX, WORLD);
    EVERY_FORM(MPI_Exscan, MPI_Iexscan, source, in, BLOCK, MPI_INT, MPI_MAX, WORLD);
}

/* Ranks r and p swap r + p elements: ints, but in the w form doubles where r + p is odd. */
static void all_to_all(int in_place)
{
    struct part uniform = own_part(in_place, BLOCK);
    element_count counts[RANKS], w_counts[RANKS];
    displacement byte_offsets[RANKS];
    MPI_Datatype types[RANKS], block = block_type();
    for (int peer = 0; peer < RANKS; peer++) {
        counts[peer] = world_rank + peer;
        byte_offsets[peer] = offsets[peer] * (int)sizeof(int);
        types[peer] = counts[peer] % 2 ? MPI_DOUBLE : MPI_INT;
        w_counts[peer] = counts[peer];
        /* MPICH 4.0 crashes on types of different sizes in place, so there a double is two ints. */
        if (in_place && types[peer] == MPI_DOUBLE) {
            types[peer] = MPI_INT;
            w_counts[peer] *= 2;
        }
    }
    const element_count *send_counts = in_place ? NULL : counts;

    EVERY_FORM(MPI_Alltoall, MPI_Ialltoall, uniform.buffer, uniform.count, uniform.type, in, 1,
               block, WORLD);
    EVERY_FORM(MPI_Alltoallv, MPI_Ialltoallv, uniform.buffer, send_counts,
               in_place ? NULL : offsets, uniform.type, in, counts, offsets, MPI_INT, WORLD);
    EVERY_FORM(MPI_Alltoallw, MPI_Ialltoallw, uniform.buffer, send_counts,
               in_place ? NULL : byte_offsets, in_place ? NULL : types, in, w_counts, byte_offsets,
               types, WORLD);
}

static void trees(void)
{
    rooted(0);
    unrooted(0);
}

static void trees_in_place(void)
{
    rooted(1);
    unrooted(1);
}

static void exchanges(void)
{
    all_to_all(0);
}

static void exchanges_in_place(void)
{
    all_to_all(1);
}

static void barriers(void)
{
    CALL(MPI_Barrier, WORLD);
    NONBLOCKING(MPI_Ibarrier, WORLD);
    PERSISTENT(MPI_Barrier_init, WORLD);
}

/* Each rank sends 2 ints to the next. Some MPIs refuse the null types, so the outcome is tallied.
 */
static void null_types(void)
{
    int send_counts[RANKS] = {0}, receive_counts[RANKS] = {0}, places[RANKS] = {0};
    MPI_Datatype send_types[RANKS], receive_types[RANKS];
    send_counts[(world_rank + 1) % RANKS] = receive_counts[(world_rank + RANKS - 1) % RANKS] = 2;
    for (int peer = 0; peer < RANKS; peer++) {
        send_types[peer] = send_counts[peer] ? MPI_INT : MPI_DATATYPE_NULL;
        receive_types[peer] = receive_counts[peer] ? MPI_INT : MPI_DATATYPE_NULL;
    }
    /* The world keeps its fatal handler, to catch any query that the recorder makes of them. */
    MPI_Comm comm;
    CALL(MPI_Comm_dup, WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int code = TRY(MPI_Alltoallw, out, send_counts, places, send_types, in, receive_counts, places,
                   receive_types, comm);
    tally("accepted", code == MPI_SUCCESS);
}

/* Away from the root, a type that was never valid. */
static void garbage_types(void)
{
    MPI_Datatype type = world_rank == ROOT ? MPI_INT : (MPI_Datatype)8;
    CALL(MPI_Gather, out, BLOCK, MPI_INT, in, BLOCK, type, ROOT, WORLD);
    CALL(MPI_Scatter, out, BLOCK, type, in, BLOCK, MPI_INT, ROOT, WORLD);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"trees", trees},
        {"trees_in_place", trees_in_place},
        {"exchanges", exchanges},
        {"exchanges_in_place", exchanges_in_place},
        {"barriers", barriers},
        {"null_types", null_types},
        {"garbage_types", garbage_types},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
