/* Passes messages round a ring, checks them, and prints how long that took.
 *
 *   ring [SEED [STEPS [BYTES]]]
 *
 * With a seed other than 0 the ranks stand in the ring in a shuffled order, as the parts of an
 * unstructured mesh do, and no plain launcher option puts neighbours on the same node. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void find_neighbors(unsigned long seed, int rank, int size, int *previous, int *next)
{
    int *order = calloc((size_t)size, sizeof *order);
    for (int i = 0; i < size; i++)
        order[i] = i;
    for (int i = size - 1; seed && i > 0; i--) {
        seed = seed * 6364136223846793005UL + 1442695040888963407UL;
        int other = (int)((seed >> 33) % (unsigned long)(i + 1)), moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
    int place = 0;
    while (order[place] != rank)
        place++;
    *previous = order[(place + size - 1) % size];
    *next = order[(place + 1) % size];
    free(order);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    unsigned long seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    int steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 50;
    int bytes = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 256 * 1024;
    int rank, size, previous, next, wrong = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    find_neighbors(seed, rank, size, &previous, &next);
    unsigned char *out = malloc((size_t)bytes), *in = malloc((size_t)bytes);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        memset(out, rank + step, (size_t)bytes);
        MPI_Sendrecv(out, bytes, MPI_BYTE, next, 0, in, bytes, MPI_BYTE, previous, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        wrong |= in[bytes - 1] != (unsigned char)(previous + step);
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (rank == 0)
        printf("ring: %.3f s%s\n", MPI_Wtime() - start, wrong ? ", with wrong data" : "");
    free(out);
    free(in);
    MPI_Finalize();
    return wrong;
}
