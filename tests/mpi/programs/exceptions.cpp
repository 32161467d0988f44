// Exceptions thrown between MPI calls, and out of one by its error handler.
#include <mpi.h>

#include <iostream>
#include <stdexcept>

namespace solver
{

struct Guard {
    // Runs while the stack unwinds.
    ~Guard()
    {
        int value = 0;
        MPI_Comm self = MPI_COMM_SELF;
        MPI_Status status;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, self, &status); /* site: guard */
    }
};

void throw_on_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("from the handler");
}

void throw_directly()
{
    Guard guard;
    throw std::runtime_error("from the program");
}

void throw_through_mpi()
{
    Guard guard;
    MPI_Send(nullptr, 0, MPI_INT, 1000, 0, MPI_COMM_WORLD);
}

} // namespace solver

int main(int argc, char **argv)
{
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(solver::throw_on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (auto step : {solver::throw_directly, solver::throw_through_mpi, solver::throw_directly}) {
        try {
            step();
        } catch (const std::runtime_error &error) {
            std::cout << error.what() << '\n';
        }
    }
    return MPI_Finalize();
}
