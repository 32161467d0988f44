#include "stub.h"

#include <stdio.h>
#include <stdlib.h>

/* As in a real MPI, a handle from another ABI is fatal. */
static int check(int comm)
{
    if (comm != STUB_WORLD)
        abort();
    return 0;
}

int MPI_Init(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}

int MPI_Comm_rank(int comm, int *rank)
{
    *rank = 0;
    return check(comm);
}

int MPI_Comm_size(int comm, int *size)
{
    *size = 1;
    return check(comm);
}

int MPI_Barrier(int comm)
{
    return check(comm) + STUB_ERROR;
}

int MPI_Sendrecv(const int *out, int send_count, int send_type, int destination, int send_tag,
                 int *in, int receive_count, int receive_type, int source, int receive_tag,
                 int comm, int *status)
{
    printf("%d %d %d %d %d %d %d %d\n", send_count, send_type, destination, send_tag, receive_count,
           receive_type, source, receive_tag);
    *in = *out;
    *status = 1;
    return check(comm);
}

/* With a profiling interface and a name, it passes for a real MPI that nobody has heard of. */
#ifdef UNKNOWN_ABI
#pragma weak PMPI_Init = MPI_Init
#pragma weak PMPI_Finalize = MPI_Finalize
#pragma weak PMPI_Comm_rank = MPI_Comm_rank
#pragma weak PMPI_Comm_size = MPI_Comm_size
#pragma weak PMPI_Barrier = MPI_Barrier
#pragma weak PMPI_Sendrecv = MPI_Sendrecv
#pragma weak PMPI_Get_library_version = MPI_Get_library_version

int MPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "Imaginary MPI 1.0");
    return 0;
}
#endif
