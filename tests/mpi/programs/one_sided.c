/* One-sided calls by world rank 0 on the last world rank, which is rank 0 of the window. */
#include "scenario.h"

enum { ROOM = 64, TARGET = 0 };

static int out[ROOM], in[ROOM];

static MPI_Win allocated_window(MPI_Comm comm)
{
    MPI_Win window;
    int *base;
    CALL(SIZED(MPI_Win_allocate), sizeof out, sizeof(int), MPI_INFO_NULL, comm, &base, &window);
    return window;
}

static void put(int count, int target, MPI_Aint offset, MPI_Win window)
{
    if (world_rank == 0)
        CALL(MPI_Put, out, count, MPI_INT, target, offset, count, MPI_INT, window);
}

static void transfer_in_every_way(MPI_Win window)
{
    MPI_Datatype pair;
    MPI_Request requests[4];
    int results[5][ROOM];
    MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
    MPI_Type_commit(&pair);

    CALL(SIZED(MPI_Put), out, 2, MPI_INT, TARGET, 0, 1, pair, window);
    CALL(SIZED(MPI_Get), in, 2, pair, TARGET, 4, 4, MPI_INT, window);
    CALL(SIZED(MPI_Accumulate), out, 3, MPI_INT, TARGET, 16, 3, MPI_INT, MPI_SUM, window);
    CALL(SIZED(MPI_Get_accumulate), out, 5, MPI_INT, results[0], 5, MPI_INT, TARGET, 16, 5, MPI_INT,
         MPI_SUM, window);
    CALL(MPI_Fetch_and_op, out, results[1], MPI_INT, TARGET, 16, MPI_SUM, window);
    CALL(MPI_Compare_and_swap, &out[0], &out[1], results[2], MPI_INT, TARGET, 32, window);

    CALL(SIZED(MPI_Rput), out, 6, MPI_INT, TARGET, 40, 6, MPI_INT, window, &requests[0]);
    CALL(SIZED(MPI_Rget), results[3], 7, MPI_INT, TARGET, 4, 7, MPI_INT, window, &requests[1]);
    CALL(SIZED(MPI_Raccumulate), out, 8, MPI_INT, TARGET, 16, 8, MPI_INT, MPI_SUM, window,
         &requests[2]);
    CALL(SIZED(MPI_Rget_accumulate), out, 9, MPI_INT, results[4], 9, MPI_INT, TARGET, 16, 9,
         MPI_INT, MPI_SUM, window, &requests[3]);
    CALL(MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Win_flush, TARGET, window);
    MPI_Type_free(&pair);
}

static void read_atomically(MPI_Win window)
{
    CALL(MPI_Get_accumulate, NULL, 0, MPI_DATATYPE_NULL, &in[0], 3, MPI_INT, TARGET, 0, 3, MPI_INT,
         MPI_NO_OP, window);
    CALL(MPI_Get_accumulate, out, 5, MPI_INT, &in[8], 5, MPI_INT, TARGET, 0, 5, MPI_INT, MPI_NO_OP,
         window);
    CALL(MPI_Fetch_and_op, NULL, &in[16], MPI_INT, TARGET, 0, MPI_NO_OP, window);
}

static void access_nobody(MPI_Win window)
{
    put(4, MPI_PROC_NULL, 0, window);
    CALL(MPI_Get, in, 4, MPI_INT, MPI_PROC_NULL, 0, 4, MPI_INT, window);
    CALL(MPI_Fetch_and_op, out, &in[8], MPI_INT, MPI_PROC_NULL, 0, MPI_SUM, window);
}

static void in_one_epoch(void (*access)(MPI_Win))
{
    MPI_Win window = allocated_window(reversed_world());
    if (world_rank == 0) {
        CALL(MPI_Win_lock_all, 0, window);
        access(window);
        CALL(MPI_Win_unlock_all, window);
    }
    CALL(MPI_Win_free, &window);
}

static void transfers(void)
{
    in_one_epoch(transfer_in_every_way);
}

static void no_op(void)
{
    in_one_epoch(read_atomically);
}

static void null_target(void)
{
    in_one_epoch(access_nobody);
}

/* Two ranks, and four epochs with one int put in each. */
static void synchronisation(void)
{
    MPI_Win window = allocated_window(reversed_world());
    MPI_Group everyone, other;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_excl(everyone, 1, &world_rank, &other);

    CALL(MPI_Win_fence, 0, window);
    put(1, TARGET, 0, window);
    CALL(MPI_Win_fence, MPI_MODE_NOSUCCEED, window);

    for (int polling = 0; polling < 2; polling++) {
        if (world_rank == 0) {
            CALL(MPI_Win_start, other, 0, window);
            put(1, TARGET, 0, window);
            CALL(MPI_Win_complete, window);
            continue;
        }
        CALL(MPI_Win_post, other, 0, window);
        if (!polling)
            CALL(MPI_Win_wait, window);
        for (int done = !polling; !done;)
            CALL(MPI_Win_test, window, &done);
    }
    CALL(MPI_Barrier, WORLD);

    CALL(MPI_Win_lock, MPI_LOCK_SHARED, TARGET, 0, window);
    put(1, TARGET, 0, window);
    CALL(MPI_Win_flush_local, TARGET, window);
    CALL(MPI_Win_flush_local_all, window);
    CALL(MPI_Win_flush, TARGET, window);
    CALL(MPI_Win_flush_all, window);
    CALL(MPI_Win_sync, window);
    CALL(MPI_Win_unlock, TARGET, window);
    CALL(MPI_Win_free, &window);
}

static void put_and_free(int count, MPI_Aint offset, MPI_Win window)
{
    CALL(MPI_Win_fence, 0, window);
    put(count, TARGET, offset, window);
    CALL(MPI_Win_fence, 0, window);
    CALL(MPI_Win_free, &window);
}

/* Each window may reuse the last one's handle, with its ranks in the other order. */
static void windows(void)
{
    MPI_Comm reversed = reversed_world();
    MPI_Win window;
    int *base;
    put_and_free(1, 0, allocated_window(reversed));

    CALL(SIZED(MPI_Win_allocate_shared), sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, &base,
         &window);
    put_and_free(2, 0, window);

    CALL(SIZED(MPI_Win_create), in, sizeof in, sizeof(int), MPI_INFO_NULL, reversed, &window);
    put_and_free(4, 0, window);

    MPI_Aint address;
    CALL(MPI_Win_create_dynamic, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, in, sizeof in);
    MPI_Get_address(in, &address);
    put_and_free(8, address, window);
}

static void freed_communicator(void)
{
    MPI_Comm reversed = reversed_world();
    MPI_Win window = allocated_window(reversed);
    CALL(MPI_Comm_free, &reversed);
    CALL(MPI_Comm_dup, WORLD, &reversed);
    put_and_free(1, 0, window);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"transfers", transfers},
        {"no_op", no_op},
        {"null_target", null_target},
        {"synchronisation", synchronisation},
        {"windows", windows},
        {"freed_communicator", freed_communicator},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
