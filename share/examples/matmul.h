/* What the two matrix multiplications share. Rank 0 owns A, B and C = A B, and the other ranks
 * compute. A task is some rows of C, and needs those rows of A and all of B.
 *
 *   PROGRAM [ORDER [TASK_ROWS [ROW_MICROSECONDS [slow|killed]]]]
 *
 * A worker takes at least ROW_MICROSECONDS for a row, and sleeps for what is left. That lets the
 * nodes of the test cluster, which share a few cores, act as if each had its own. With "slow" the
 * last rank takes four times as long, and with "killed" it dies halfway through an even share. */
#ifndef MATMUL_H
#define MATMUL_H

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OWNER = 0, SLOWNESS = 4, LARGEST_ORDER = 8192 };

struct job {
    int rank, workers, order, task_rows, tasks;
    double row_seconds;
    int rows_done, rows_to_live; /* the second is 0 for a rank that lives on */
};

static inline int argument(int argc, char **argv, int number, int otherwise)
{
    return argc > number ? (int)strtol(argv[number], NULL, 10) : otherwise;
}

static inline struct job read_job(int argc, char **argv)
{
    struct job job = {.order = argument(argc, argv, 1, 384),
                      .task_rows = argument(argc, argv, 2, 8),
                      .row_seconds = argument(argc, argv, 3, 0) / 1e6};
    const char *fault = argc > 4 ? argv[4] : "";
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.workers);
    job.workers--;
    if (job.workers < 1 || job.order < 1 || job.order > LARGEST_ORDER || job.task_rows < 1 ||
        job.order % job.task_rows ||
        (*fault && strcmp(fault, "slow") != 0 && strcmp(fault, "killed") != 0)) {
        if (job.rank == OWNER)
            fprintf(stderr,
                    "usage: %s [ORDER [TASK_ROWS [ROW_MICROSECONDS [slow|killed]]]]\n"
                    "on 2 ranks or more, with TASK_ROWS dividing an ORDER of at most %d\n",
                    argv[0], LARGEST_ORDER);
        MPI_Finalize();
        exit(2);
    }
    job.tasks = job.order / job.task_rows;
    if (job.rank == job.workers && !strcmp(fault, "slow"))
        job.row_seconds *= SLOWNESS;
    if (job.rank == job.workers && !strcmp(fault, "killed"))
        job.rows_to_live = 1 + job.order / job.workers / 2;
    return job;
}

/* Small whole numbers, so that every sum is exact. */
static inline void fill(double *matrix, int order, unsigned long seed)
{
    for (int i = 0; i < order * order; i++) {
        seed = seed * 6364136223846793005UL + 1442695040888963407UL;
        matrix[i] = (double)(1 + (seed >> 33) % 9);
    }
}

static inline void compute_task(struct job *job, const double *a, const double *b, double *c)
{
    int order = job->order;
    double start = MPI_Wtime();
    memset(c, 0, (size_t)job->task_rows * (size_t)order * sizeof *c);
    for (int i = 0; i < job->task_rows; i++)
        for (int k = 0; k < order; k++)
            for (int j = 0; j < order; j++)
                c[i * order + j] += a[i * order + k] * b[k * order + j];
    double rest = job->task_rows * job->row_seconds - (MPI_Wtime() - start);
    if (rest > 0)
        nanosleep(&(struct timespec){(time_t)rest, (long)(rest * 1e9) % 1000000000}, NULL);
    job->rows_done += job->task_rows;
    if (job->rows_to_live && job->rows_done >= job->rows_to_live)
        raise(SIGKILL);
}

/* Freivalds's check, C x = A (B x), with no zero in x so that any one wrong entry shows. Prints the
 * result and returns the exit status. */
static inline int verify(const char *name, int order, const double *a, const double *b,
                         const double *c, double seconds)
{
    double *bx = calloc((size_t)order, sizeof *bx);
    int wrong = 0;
    for (int i = 0; i < order; i++)
        for (int j = 0; j < order; j++)
            bx[i] += b[i * order + j] * (j + 1);
    for (int i = 0; i < order; i++) {
        double difference = 0;
        for (int j = 0; j < order; j++)
            difference += c[i * order + j] * (j + 1) - a[i * order + j] * bx[j];
        wrong += difference != 0;
    }
    free(bx);
    printf("%s: %.3f s, product %s\n", name, seconds, wrong ? "WRONG" : "verified");
    return wrong != 0;
}

#endif
