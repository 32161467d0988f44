/* A rank that changes where it runs, how many threads it has, and where its memory comes from. */
#include "scenario.h"

#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Long enough to be noticed by a recorder that only samples its CPU. */
static void stay(void)
{
    for (double start = MPI_Wtime(); MPI_Wtime() - start < 0.15;)
        send_to_self(1);
}

static void move(void)
{
    const char *destination = getenv("MOVE_TO_CPU");
    cpu_set_t cpus;
    EXPECT(destination);
    CPU_ZERO(&cpus);
    CPU_SET(atoi(destination), &cpus);
    stay();
    EXPECT(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    stay();
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void add_threads(void)
{
    for (int i = 0; i < 8; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, idle, NULL) == 0);
    }
    stay();
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"stay", stay},
        {"move", move},
        {"add_threads", add_threads},
        {NULL, NULL},
    };
    if (getenv("BIND_TO_NODE_0")) {
        unsigned long nodes = 1;
        /* Containers may forbid it. */
        tally("bound", syscall(SYS_set_mempolicy, MPOL_BIND, &nodes, 8 * sizeof nodes) == 0);
    }
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
