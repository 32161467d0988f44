/* Matrix multiplication as a pool of tasks, with one-sided calls: a worker claims the next task
 * from a counter, gets its rows and puts the result. matmul.h has the arguments. */
#include "matmul.h"

static long claim(MPI_Win counter)
{
    long one = 1, task;
    MPI_Fetch_and_op(&one, &task, MPI_LONG, OWNER, 0, MPI_SUM, counter);
    MPI_Win_flush(OWNER, counter);
    return task;
}

/* The owner's window holds A, B and C, one after another. */
static void work(struct job *job, MPI_Win matrices, MPI_Win counter)
{
    int entries = job->order * job->order, size = job->task_rows * job->order;
    double *b = calloc((size_t)entries + 2 * (size_t)size, sizeof *b), *a = b + entries,
           *c = a + size;
    MPI_Win_lock(MPI_LOCK_SHARED, OWNER, 0, matrices);
    MPI_Win_lock(MPI_LOCK_SHARED, OWNER, 0, counter);
    MPI_Get(b, entries, MPI_DOUBLE, OWNER, entries, entries, MPI_DOUBLE, matrices);
    for (long task; (task = claim(counter)) < job->tasks;) {
        MPI_Get(a, size, MPI_DOUBLE, OWNER, task * size, size, MPI_DOUBLE, matrices);
        /* This also completes the last Put, so that c may be written again. */
        MPI_Win_flush(OWNER, matrices);
        compute_task(job, a, b, c);
        MPI_Put(c, size, MPI_DOUBLE, OWNER, 2L * entries + task * size, size, MPI_DOUBLE, matrices);
    }
    MPI_Win_unlock(OWNER, counter);
    MPI_Win_unlock(OWNER, matrices);
    free(b);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct job job = read_job(argc, argv);
    int entries = job.order * job.order, owns = job.rank == OWNER, status = 0;
    double *a;
    long *next_task;
    MPI_Win matrices, counter;
    MPI_Win_allocate(owns ? 3 * (MPI_Aint)sizeof *a * entries : 0, sizeof *a, MPI_INFO_NULL,
                     MPI_COMM_WORLD, &a, &matrices);
    MPI_Win_allocate(owns ? sizeof *next_task : 0, sizeof *next_task, MPI_INFO_NULL, MPI_COMM_WORLD,
                     &next_task, &counter);
    if (owns) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, OWNER, 0, matrices);
        fill(a, job.order, 1);
        fill(a + entries, job.order, 2);
        memset(a + 2 * entries, 0, (size_t)entries * sizeof *a);
        MPI_Win_unlock(OWNER, matrices);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, OWNER, 0, counter);
        *next_task = 0;
        MPI_Win_unlock(OWNER, counter);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (!owns)
        work(&job, matrices, counter);
    MPI_Barrier(MPI_COMM_WORLD);
    if (owns) {
        double seconds = MPI_Wtime() - start;
        MPI_Win_lock(MPI_LOCK_SHARED, OWNER, 0, matrices);
        status = verify("pool", job.order, a, a + entries, a + 2 * entries, seconds);
        MPI_Win_unlock(OWNER, matrices);
    }
    MPI_Win_free(&counter);
    MPI_Win_free(&matrices);
    MPI_Finalize();
    return status;
}
