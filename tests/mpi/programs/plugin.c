/* A serial program that looks for MPI through a weak reference, or a library for Python to load
 * privately, built on a serial stub or on a real MPI. */
#ifdef WITHOUT_MPI
int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(void)
{
    return MPI_Init != 0;
}
#elif defined WITH_STUB
int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);

int count_ranks(void)
{
    return 1 + MPI_Init(0, 0) + MPI_Finalize();
}
#else
#include <mpi.h>
#include <stddef.h>

int count_ranks(void)
{
    int ranks = 1;
    MPI_Init(NULL, NULL);
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return ranks;
}

void receive_from_self(void)
{
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
#endif
