/* Calls MPI_Abort from a timer's handler, at some point of a loop that is mostly in the recorder.
 */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

static void give_up(int number)
{
    (void)number;
    MPI_Abort(MPI_COMM_WORLD, 7); /* NOLINT(bugprone-signal-handler) */
    _exit(7);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    signal(SIGALRM, give_up);
    ualarm(20000, 0);
    for (;;)
        MPI_Send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}
