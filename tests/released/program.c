/* The job behind the released traces. With an argument it ends in a deadlock, to be killed. */
#include <mpi.h>

enum { MESSAGES = 1100 };

int main(int argc, char **argv)
{
    static char out[MESSAGES], in[MESSAGES];
    int rank, found;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Request request;
        MPI_Irecv(in, MESSAGES, MPI_BYTE, MPI_ANY_SOURCE, i % 3, MPI_COMM_WORLD, &request);
        MPI_Send(out, i, MPI_BYTE, (rank + 1) % 4, i % 3, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 100; i++)
        MPI_Iprobe(0, 9, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);

    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Comm_set_name(half, "half");
    MPI_Alltoall(out, 8, MPI_BYTE, in, 8, MPI_BYTE, half);

    MPI_Win window;
    MPI_Win_create(in, MESSAGES, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 0, rank, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    if (argc > 1)
        MPI_Recv(in, 1, MPI_BYTE, (rank + 1) % 4, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
