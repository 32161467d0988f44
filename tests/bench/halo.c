/* Exchanges the faces of a periodic 3D grid, checks them, and prints how long that took.
 *
 *   halo STEPS BYTES RANK...
 *
 * The ranks stand in the grid in the order given. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = 3, FACES = 2 * AXES };

/* Faces 2a and 2a + 1 are the lower and upper one of axis a. */
static void find_neighbors(char **words, int rank, int size, int neighbors[FACES])
{
    int sides[AXES] = {0}, place = 0, *order = calloc((size_t)size, sizeof *order);
    for (int i = 0; i < size; i++)
        if ((order[i] = (int)strtol(words[i], NULL, 10)) == rank)
            place = i;
    MPI_Dims_create(size, AXES, sides);
    for (int axis = 0, step = 1; axis < AXES; step *= sides[axis++]) {
        int side = sides[axis], at = place / step % side;
        neighbors[2 * axis] = order[place + ((at + side - 1) % side - at) * step];
        neighbors[2 * axis + 1] = order[place + ((at + 1) % side - at) * step];
    }
    free(order);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int steps = (int)strtol(argv[1], NULL, 10), bytes = (int)strtol(argv[2], NULL, 10);
    int rank, size, neighbors[FACES], wrong = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    find_neighbors(argv + 3, rank, size, neighbors);
    unsigned char *out = malloc((size_t)bytes), *in = malloc(FACES * (size_t)bytes);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int step = 0; step < steps; step++) {
        MPI_Request requests[2 * FACES];
        memset(out, rank + step, (size_t)bytes);
        for (int face = 0; face < FACES; face++) {
            MPI_Irecv(in + (size_t)face * (size_t)bytes, bytes, MPI_BYTE, neighbors[face], face ^ 1,
                      MPI_COMM_WORLD, &requests[face]);
            MPI_Isend(out, bytes, MPI_BYTE, neighbors[face], face, MPI_COMM_WORLD,
                      &requests[FACES + face]);
        }
        MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
        for (int face = 0; face < FACES; face++)
            wrong |= in[(size_t)face * (size_t)bytes] != (unsigned char)(neighbors[face] + step);
    }
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (rank == 0)
        printf("halo: %.3f s%s\n", MPI_Wtime() - start, wrong ? ", with wrong data" : "");
    free(out);
    free(in);
    MPI_Finalize();
    return wrong;
}
