/* Several threads in MPI at once. */
#include "scenario.h"

#include <pthread.h>
#include <stdint.h>

enum { MAX_THREADS = 4, ROOM = 16, ROUNDS = 4, BATCH = 50 };

static MPI_Comm own_comm[MAX_THREADS];
static MPI_Request handed_over[BATCH];

static void run_threads(int count, void *(*body)(void *))
{
    pthread_t threads[MAX_THREADS];
    for (intptr_t i = 0; i < count; i++)
        EXPECT(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *stream(void *index)
{
    int value = 0, tag = (int)(intptr_t)index;
    for (int i = 0; i < 1000; i++) {
        if (world_rank == 0)
            CALL(MPI_Send, &value, 1, MPI_INT, 1, tag, WORLD);
        else
            CALL(MPI_Recv, &value, 1, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void streams(void)
{
    run_threads(2, stream);
}

/* Untallied, since the tally's lock would order the threads and hide races from a sanitizer.
 * Thread t sends messages of t + 1 ints. */
static void *churn(void *index)
{
    int thread = (int)(intptr_t)index, out[ROOM] = {0}, in[BATCH][ROOM];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm reversed;
        MPI_Datatype type;
        MPI_Request requests[2 * BATCH];
        MPI_Comm_split(own_comm[thread], 0, -world_rank, &reversed);
        MPI_Type_contiguous(thread + 1, MPI_INT, &type);
        MPI_Type_commit(&type);
        for (int i = 0; i < BATCH; i++) {
            MPI_Irecv(in[i], ROOM, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &requests[i]);
            MPI_Isend(out, 1, type, world_rank, i, reversed, &requests[BATCH + i]);
        }
        MPI_Waitall(BATCH, &requests[BATCH], MPI_STATUSES_IGNORE);
        for (int i = 0; i < BATCH; i++)
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
        MPI_Comm_free(&reversed);
    }
    return NULL;
}

static void churning(void)
{
    for (int i = 0; i < 3; i++)
        MPI_Comm_dup(WORLD, &own_comm[i]);
    run_threads(3, churn);
}

/* Keeps the threads busy for longer than a buffered trace waits between writes. */
static void churning_past_a_flush(void)
{
    churning();
    double start = MPI_Wtime();
    for (int again = 1; again;) {
        run_threads(3, churn);
        again = MPI_Wtime() - start < 3.2;
        MPI_Bcast(&again, 1, MPI_INT, 0, WORLD);
    }
}

static void *post(void *unused)
{
    static int in[BATCH][ROOM];
    for (int i = 0; i < BATCH; i++)
        CALL(MPI_Irecv, in[i], ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &handed_over[i]);
    return unused;
}

static void *complete(void *unused)
{
    CALL(MPI_Waitall, BATCH, handed_over, MPI_STATUSES_IGNORE);
    return unused;
}

/* The thread that posted the receives is gone before another completes them. */
static void hand_over(void)
{
    int out[2] = {0};
    for (int round = 0; round < 10; round++) {
        run_threads(1, post);
        for (int i = 0; i < BATCH; i++)
            CALL(MPI_Send, out, 2, MPI_INT, 0, 0, WORLD);
        run_threads(1, complete);
    }
}

static void *send_and_await_reply(void *type)
{
    int out[ROOM] = {0};
    CALL(MPI_Sendrecv, out, 1, *(MPI_Datatype *)type, 1, 0, NULL, 0, MPI_BYTE, 1, 0, WORLD,
         MPI_STATUS_IGNORE);
    return NULL;
}

static void reply_after_two_barriers(void)
{
    int in[ROOM];
    CALL(MPI_Recv, in, ROOM, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CALL(MPI_Barrier, WORLD);
    CALL(MPI_Barrier, WORLD);
    CALL(MPI_Send, NULL, 0, MPI_BYTE, 0, 0, WORLD);
}

/* Two other types take its place while the sender is still in its call. */
static void send_and_replace_type(int ints)
{
    MPI_Datatype type;
    pthread_t sender;
    MPI_Type_contiguous(ints, MPI_INT, &type);
    MPI_Type_commit(&type);
    EXPECT(pthread_create(&sender, NULL, send_and_await_reply, &type) == 0);
    CALL(MPI_Barrier, WORLD);
    for (int i = 0; i < 2; i++) {
        MPI_Type_free(&type);
        MPI_Type_contiguous(ROOM, MPI_INT, &type);
    }
    CALL(MPI_Barrier, WORLD);
    pthread_join(sender, NULL);
    MPI_Type_free(&type);
}

static void type_freed_during_call(void)
{
    for (int ints = 1; ints <= ROUNDS; ints++) {
        if (world_rank == 0)
            send_and_replace_type(ints);
        else
            reply_after_two_barriers();
    }
}

static void *race(void *unused)
{
    static int unguarded;
    unguarded++;
    return unused;
}

/* Proves that the sanitizer is awake, and that its reports are understood. */
static void deliberate_race(void)
{
    run_threads(2, race);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"streams", streams},
        {"churning", churning},
        {"churning_past_a_flush", churning_past_a_flush},
        {"hand_over", hand_over},
        {"type_freed_during_call", type_freed_during_call},
        {"deliberate_race", deliberate_race},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_MULTIPLE);
}
