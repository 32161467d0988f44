/* Prints what comes back from the imitation MPI. */
#include "stub.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    int out = 1234, in = 0, status = 0;
    MPI_Init(&argc, &argv);
    MPI_Sendrecv(&out, 1, STUB_INT, 2, 3, &in, 4, STUB_INT, 5, 6, STUB_WORLD, &status);
    printf("%d %d %d\n", in, status, MPI_Barrier(STUB_WORLD));
    return MPI_Finalize();
}
