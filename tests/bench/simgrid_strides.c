/* For SimGrid: prints the simulated seconds of "stride:S", of "alltoall" sent at once, or of
 * "phased", which is every stride in turn.
 *
 *   simgrid_strides BYTES PATTERN */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void exchange(char *buffer, int bytes, int first_stride, int last_stride)
{
    int rank, ranks, count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Request *requests = calloc(2 * (size_t)ranks, sizeof(MPI_Request));
    for (int stride = first_stride; stride <= last_stride; stride++) {
        MPI_Irecv(buffer + bytes, bytes, MPI_BYTE, (rank - stride + ranks) % ranks, 0,
                  MPI_COMM_WORLD, &requests[count++]);
        MPI_Isend(buffer, bytes, MPI_BYTE, (rank + stride) % ranks, 0, MPI_COMM_WORLD,
                  &requests[count++]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(requests);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank, ranks, bytes = (int)strtol(argv[1], NULL, 10);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* Shared memory spares SimGrid the copying of data that nobody reads. */
#ifdef SMPI_SHARED_MALLOC
    char *buffer = SMPI_SHARED_MALLOC(2 * (size_t)bytes);
#else
    static char buffer[1 << 22];
#endif
    const char *colon = strchr(argv[2], ':');
    int stride = colon ? (int)strtol(colon + 1, NULL, 10) : 0;
    double start = MPI_Wtime();
    if (strcmp(argv[2], "phased") != 0)
        exchange(buffer, bytes, colon ? stride : 1, colon ? stride : ranks - 1);
    else
        for (stride = 1; stride < ranks; stride++)
            exchange(buffer, bytes, stride, stride);
    double seconds = MPI_Wtime() - start, longest;
    MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (!rank)
        printf("%.9f\n", longest);
    return MPI_Finalize();
}
