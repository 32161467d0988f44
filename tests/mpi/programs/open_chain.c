/* A chain with open ends, by messages and by Put. An argument adds a few bytes of control traffic
 * at rank 0, of the kinds that handing out work also makes. */
#include <mpi.h>

enum { BYTES = 100000 };

static void control(int rank, int size, MPI_Win window)
{
    int one = 1, reply;
    for (int other = 1; other < size; other++)
        if (rank == 0 || rank == other)
            MPI_Sendrecv(&one, 1, MPI_INT, rank ? 0 : other, 1, &reply, 1, MPI_INT,
                         rank ? 0 : other, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Fetch_and_op(&one, &reply, MPI_INT, 0, BYTES, MPI_SUM, window);
    MPI_Win_fence(0, window);
}

int main(int argc, char **argv)
{
    static char out[BYTES], in[BYTES];
    int rank, size;
    char *shared;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Win_allocate(BYTES + sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    int up = rank + 1 < size ? rank + 1 : MPI_PROC_NULL, down = rank ? rank - 1 : MPI_PROC_NULL;
    MPI_Win_fence(0, window);
    for (int step = 0; step < 10; step++) {
        MPI_Sendrecv(out, BYTES, MPI_BYTE, up, 0, in, BYTES, MPI_BYTE, down, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(out, BYTES, MPI_BYTE, down, 0, in, BYTES, MPI_BYTE, up, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Put(out, BYTES, MPI_BYTE, up, 0, BYTES, MPI_BYTE, window);
        MPI_Win_fence(0, window);
    }
    if (argc > 1)
        control(rank, size, window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
