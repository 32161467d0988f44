/* Chooses between a newer function and an older one by a weak reference, as mpi4py does. */
#include <mpi.h>
#include <stdio.h>

#if MPI_VERSION < 4 || defined OPEN_MPI
int MPI_Send_c(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
#endif
#pragma weak MPI_Send_c

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int failed = MPI_Send_c ? MPI_Send_c(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
                            : MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    puts(MPI_Send_c ? "MPI_Send_c" : "MPI_Send");
    MPI_Finalize();
    return failed;
}
