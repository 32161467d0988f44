/* Two ranks with one trouble, or with its near twin.
 *
 *   troubles late|polls|waits|tiny|packed|threads|markup */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { VALUES = 50000, THREADS = 3 };

static int rank, values[VALUES];

/* The recorder's own call comes here, if the program is linked with -rdynamic. */
int gethostname(char *name, size_t length)
{
    struct utsname system;
    int started;
    uname(&system);
    PMPI_Initialized(&started);
    const char *shown = started ? getenv("TROUBLES_HOST") : NULL;
    snprintf(name, length, "%s", shown ? shown : system.nodename);
    return 0;
}

static void *spin(void *unused)
{
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < 150000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return unused;
}

/* The threads stay until the end, as a pool's do. */
static void *spin_and_stay(void *barrier)
{
    spin(NULL);
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

static void run_threads(void)
{
    static pthread_barrier_t barrier;
    const char *limit = getenv("OMP_NUM_THREADS");
    int threads = limit ? (int)strtol(limit, NULL, 10) : THREADS;
    pthread_barrier_init(&barrier, NULL, threads);
    for (int i = 1; i < threads; i++)
        pthread_create(&(pthread_t){0}, NULL, spin_and_stay, &barrier);
    spin(NULL);
    pthread_barrier_wait(&barrier);
}

/* Each rank polls so many times before the message is sent, however fast the machine is. */
static void await_message(long polls)
{
    MPI_Request request;
    int done;
    MPI_Irecv(values, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &request);
    for (long i = 0; i < polls; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(values + 1, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void send_in_parts(int parts)
{
    for (int *part = values; part < values + VALUES; part += VALUES / parts) {
        if (rank)
            MPI_Recv(part, VALUES / parts, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(part, VALUES / parts, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
}

static void from_a_strange_file(void);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(argv[1], "late"))
        usleep(rank * 1000000);
    if (!strcmp(argv[1], "polls") || !strcmp(argv[1], "waits"))
        await_message(*argv[1] == 'p' ? 4000000 : 0);
    if (!strcmp(argv[1], "tiny") || !strcmp(argv[1], "packed"))
        send_in_parts(*argv[1] == 't' ? VALUES : 1);
    if (!strcmp(argv[1], "threads"))
        run_threads();
    if (!strcmp(argv[1], "markup"))
        from_a_strange_file();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}

#line 1 "<img src=x onerror=alert(1)><!--.c"
static void from_a_strange_file(void)
{
    MPI_Sendrecv_replace(values, VALUES, MPI_INT, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}
