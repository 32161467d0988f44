/* Jobs that never finish. Rank 0 first sends 100 ints, one by one, to rank 1. */
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static int value;

static void send_hundred(void)
{
    for (int i = 0; i < 100; i++) {
        if (world_rank == 0)
            MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
        else if (world_rank == 1)
            MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static void *wait_for_rank_0(void *unused)
{
    MPI_Recv(&value, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE); /* site: abandoned */
    return unused;
}

/* Only rank 0 returns, once the test has seen rank 1 waiting and made the file "go". */
static void await_doom(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    send_hundred();
    if (world_rank == 1)
        wait_for_rank_0(NULL);
    close(creat("sent", 0600));
    while (access("go", F_OK) != 0)
        usleep(10 * 1000);
}

static void killed(void)
{
    await_doom();
    raise(SIGKILL);
}

static void segmentation_fault(void)
{
    await_doom();
    raise(SIGSEGV);
    /* An MPI's handler may print a backtrace and return, expecting the fault to recur. */
    raise(SIGSEGV);
}

static void aborted(void)
{
    await_doom();
    MPI_Abort(WORLD, 3);
    pause();
}

static void exited(void)
{
    await_doom();
    exit(3);
}

/* Four ranks. The communicator's rank r is world rank 3 - r. */
static void deadlock(void)
{
    MPI_Comm reversed = reversed_world();
    MPI_Request requests[2];
    int other = 0;
    send_hundred();
    if (world_rank == 0) {
        MPI_Ssend(&value, 1, MPI_INT, 2, 1, reversed); /* site: ssend */
    } else if (world_rank == 1) {
        MPI_Irecv(&value, 1, MPI_INT, 1, 2, reversed, &requests[0]);
        MPI_Issend(&other, 1, MPI_INT, 0, 3, reversed, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* site: waitall */
    } else if (world_rank == 2) {
        MPI_Probe(MPI_ANY_SOURCE, 4, reversed, MPI_STATUS_IGNORE); /* site: probe */
    } else {
        MPI_Barrier(reversed); /* site: barrier */
    }
}

static void threads_waiting(void)
{
    pthread_t thread;
    send_hundred();
    if (world_rank == 0)
        pause();
    EXPECT(pthread_create(&thread, NULL, wait_for_rank_0, NULL) == 0);
    MPI_Probe(1, 1, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"killed", killed},     {"segmentation_fault", segmentation_fault},
        {"aborted", aborted},   {"exited", exited},
        {"deadlock", deadlock}, {"threads_waiting", threads_waiting},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_MULTIPLE);
}
