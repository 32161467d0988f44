/* Threads whose sends and receives keep taking over each other's request handles. */
#include <mpi.h>
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 20000 };

static void *exchange(void *number)
{
    int tag = *(int *)number;
    char out[THREADS + 1] = "", in[sizeof out];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request send, receive;
        if (round % 2)
            MPI_Issend(out, 1 + tag, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &send);
        MPI_Irecv(in, sizeof in, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &receive);
        if (round % 2 == 0)
            MPI_Issend(out, 1 + tag, MPI_BYTE, 0, tag, MPI_COMM_WORLD, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int level, numbers[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, exchange, &numbers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
