/* Collectives between the groups {0, 1} and {2, 3, 4}. World rank 0 is the root. */
#include "forms.h"

enum { LOW = 2, HIGH = 3, BLOCK = 4, STRIDE = 8 };

static int out[HIGH * STRIDE], in[HIGH * STRIDE];
static const element_count varying[HIGH] = {1, 2, 3};
static const displacement offsets[HIGH] = {0, STRIDE, 2 * STRIDE};

static void trees(void)
{
    MPI_Comm inter = split_intercommunicator(LOW);
    int low = world_rank < LOW;
    int own = (low ? world_rank : world_rank - LOW) + 1;
    int root = 0;
    if (low)
        root = world_rank == 0 ? MPI_ROOT : MPI_PROC_NULL;

    EVERY_FORM(MPI_Bcast, MPI_Ibcast, in, BLOCK, MPI_INT, root, inter);
    EVERY_FORM(MPI_Gather, MPI_Igather, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, root, inter);
    EVERY_FORM(MPI_Gatherv, MPI_Igatherv, out, own, MPI_INT, in, varying, offsets, MPI_INT, root,
               inter);
    EVERY_FORM(MPI_Scatter, MPI_Iscatter, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, root, inter);
    EVERY_FORM(MPI_Scatterv, MPI_Iscatterv, out, varying, offsets, MPI_INT, in, own, MPI_INT, root,
               inter);
    EVERY_FORM(MPI_Reduce, MPI_Ireduce, out, in, BLOCK, MPI_INT, MPI_MAX, root, inter);
    EVERY_FORM(MPI_Allreduce, MPI_Iallreduce, out, in, BLOCK, MPI_INT, MPI_MAX, inter);
    EVERY_FORM(MPI_Allgather, MPI_Iallgather, out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, inter);
    EVERY_FORM(MPI_Allgatherv, MPI_Iallgatherv, out, own, MPI_INT, in, varying, offsets, MPI_INT,
               inter);

    /* Both groups reduce 6 ints, and share them out among their own members. */
    int share = low ? HIGH : LOW;
    const element_count shares[HIGH] = {share, share, share};
    EVERY_FORM(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, out, in, share, MPI_INT,
               MPI_MAX, inter);
    EVERY_FORM(MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, shares, MPI_INT, MPI_MAX, inter);
}

/* In every form, the low group sends blocks of 1 int and the high group blocks of 2. */
static void exchanges(void)
{
    MPI_Comm inter = split_intercommunicator(LOW);
    int sent = world_rank < LOW ? 1 : 2, received = 3 - sent;
    const element_count send_counts[HIGH] = {sent, sent, sent};
    const element_count receive_counts[HIGH] = {received, received, received};
    const MPI_Datatype types[HIGH] = {MPI_INT, MPI_INT, MPI_INT};

    EVERY_FORM(MPI_Alltoall, MPI_Ialltoall, out, sent, MPI_INT, in, received, MPI_INT, inter);
    EVERY_FORM(MPI_Alltoallv, MPI_Ialltoallv, out, send_counts, offsets, MPI_INT, in,
               receive_counts, offsets, MPI_INT, inter);
    EVERY_FORM(MPI_Alltoallw, MPI_Ialltoallw, out, send_counts, offsets, types, in, receive_counts,
               offsets, types, inter);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"trees", trees},
        {"exchanges", exchanges},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
