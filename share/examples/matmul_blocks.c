/* Matrix multiplication in fixed blocks, with two-sided messages: each worker's tasks are settled
 * before the start, and the owner sends them all ahead. matmul.h has the arguments. */
#include "matmul.h"

static int worker_of(const struct job *job, int task)
{
    return 1 + (int)((long)task * job->workers / job->tasks);
}

static void deal_and_collect(const struct job *job, const double *a, const double *b, double *c)
{
    int size = job->task_rows * job->order, count = 0;
    MPI_Request *requests = calloc((size_t)job->workers + 2 * (size_t)job->tasks, sizeof *requests);
    for (int worker = 1; worker <= job->workers; worker++)
        MPI_Isend(b, job->order * job->order, MPI_DOUBLE, worker, job->tasks, MPI_COMM_WORLD,
                  &requests[count++]);
    for (int task = 0; task < job->tasks; task++) {
        int worker = worker_of(job, task);
        MPI_Isend(a + task * size, size, MPI_DOUBLE, worker, task, MPI_COMM_WORLD,
                  &requests[count++]);
        MPI_Irecv(c + task * size, size, MPI_DOUBLE, worker, task, MPI_COMM_WORLD,
                  &requests[count++]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(requests);
}

static void work(struct job *job, double *a, double *b, double *c)
{
    int size = job->task_rows * job->order;
    MPI_Recv(b, job->order * job->order, MPI_DOUBLE, OWNER, job->tasks, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    for (int task = 0; task < job->tasks; task++) {
        if (worker_of(job, task) != job->rank)
            continue;
        MPI_Recv(a, size, MPI_DOUBLE, OWNER, task, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        compute_task(job, a, b, c);
        MPI_Send(c, size, MPI_DOUBLE, OWNER, task, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct job job = read_job(argc, argv);
    int entries = job.order * job.order, status = 0;
    double *a = calloc(3 * (size_t)entries, sizeof *a), *b = a + entries, *c = b + entries;
    if (job.rank == OWNER) {
        fill(a, job.order, 1);
        fill(b, job.order, 2);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (job.rank == OWNER)
        deal_and_collect(&job, a, b, c);
    else
        work(&job, a, b, c);
    MPI_Barrier(MPI_COMM_WORLD);
    if (job.rank == OWNER)
        status = verify("blocks", job.order, a, b, c, MPI_Wtime() - start);
    free(a);
    MPI_Finalize();
    return status;
}
