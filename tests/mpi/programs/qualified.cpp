// A ring sent from a function whose qualified name is longer than a column of the report.
#include <mpi.h>

namespace simulation
{

struct Halo {
    __attribute__((noinline)) static int swap(int rank, int ranks)
    {
        MPI_Sendrecv_replace(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks,
                             0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return rank;
    }
};

} // namespace simulation

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int before = simulation::Halo::swap(rank, ranks);
    MPI_Finalize();
    return (before + 1) % ranks != rank;
}
