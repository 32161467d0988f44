/* A shared library that calls MPI. */
#include <mpi.h>

void send_from_library(int count);

void send_from_library(int count)
{
    int data[8] = {0};
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Status status;
    MPI_Sendrecv_replace(data, count, MPI_INT, 0, 0, 0, 0, self, &status); /* site: library */
}
