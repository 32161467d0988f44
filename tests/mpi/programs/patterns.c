/* Runs communication patterns, one after another, and prints the seconds that they took.
 *
 *   patterns BYTES REPEATS PATTERN...
 *
 * A PATTERN is a collective's name, or one of those in `run`. "rows/PATTERN" and "columns/PATTERN"
 * run it in the rows or columns of a square of ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PEERS = 64 };

static int bytes, rank, size;
static char *out, *in;
static MPI_Comm comm;

/* All at once. */
static void exchange(int count, const int *to, const int *from)
{
    MPI_Request requests[2 * MOST_PEERS];
    for (int i = 0; i < count; i++)
        MPI_Irecv(in + (size_t)i * bytes, bytes, MPI_BYTE, from[i], 0, comm, &requests[count + i]);
    for (int i = 0; i < count; i++)
        MPI_Isend(out, bytes, MPI_BYTE, to[i], 0, comm, &requests[i]);
    MPI_Waitall(2 * count, requests, MPI_STATUSES_IGNORE);
}

static int shifted(int by, int open)
{
    return open && (rank + by < 0 || rank + by >= size) ? MPI_PROC_NULL : (rank + by + size) % size;
}

/* From a list such as "1+5". */
static void strides(char *list, int open)
{
    int to[MOST_PEERS], from[MOST_PEERS], count = 0;
    for (; *list; count++) {
        int stride = (int)strtol(list, &list, 10);
        to[count] = shifted(stride, open);
        from[count] = shifted(-stride, open);
    }
    exchange(count, to, from);
}

static void halo(char *shape, int open)
{
    int peers[MOST_PEERS], count = 0;
    for (int step = 1; *shape; shape += *shape == 'x') {
        int extent = (int)strtol(shape, &shape, 10), at = rank / step % extent;
        for (int next = at - 1; next <= at + 1; next += 2)
            if (!open || (next >= 0 && next < extent))
                peers[count++] = rank + ((next + extent) % extent - at) * step;
        step *= extent;
    }
    exchange(count, peers, peers);
}

static int side_of(int ranks)
{
    int side = 1;
    while (side * side < ranks)
        side++;
    return side;
}

static void run_named(const char *name)
{
    int to[MOST_PEERS] = {0}, from[MOST_PEERS] = {0}, side = side_of(size);
    if (!strcmp(name, "sends")) {
        for (int i = 1; i < size; i++) {
            to[i - 1] = shifted(i, 0);
            from[i - 1] = shifted(-i, 0);
        }
        exchange(size - 1, to, from);
    } else if (!strcmp(name, "butterfly")) {
        for (int bit = 1; bit < size; bit *= 2)
            MPI_Sendrecv(out, bytes, MPI_BYTE, rank ^ bit, 0, in, bytes, MPI_BYTE, rank ^ bit, 0,
                         comm, MPI_STATUS_IGNORE);
    } else if (!strcmp(name, "transpose")) {
        to[0] = rank % side * side + rank / side;
        exchange(1, to, to);
    } else if (!strcmp(name, "hub")) {
        for (int i = 0; i < size; i++)
            to[i] = rank == 2 ? i : 2;
        exchange(rank == 2 ? size : 1, to, to);
    } else if (!strcmp(name, "scrambled")) {
        to[0] = rank * 11 % size;
        from[0] = rank * 3 % size; /* its inverse, with 16 ranks */
        exchange(1, to, from);
    } else if (!strcmp(name, "bcast")) {
        MPI_Bcast(out, bytes, MPI_BYTE, 0, comm);
    } else if (!strcmp(name, "reduce")) {
        MPI_Reduce(out, in, bytes, MPI_BYTE, MPI_BOR, 0, comm);
    } else if (!strcmp(name, "allreduce")) {
        MPI_Allreduce(out, in, bytes, MPI_BYTE, MPI_BOR, comm);
    } else if (!strcmp(name, "scatter")) {
        MPI_Scatter(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, comm);
    } else if (!strcmp(name, "gather")) {
        MPI_Gather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, comm);
    } else if (!strcmp(name, "allgather")) {
        MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, comm);
    } else if (!strcmp(name, "alltoall")) {
        MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, comm);
    } else {
        MPI_Abort(comm, 2);
    }
}

static void run(char *pattern)
{
    int open = !strncmp(pattern, "open-", strlen("open-"));
    if (strstr(pattern, "stride:"))
        strides(strchr(pattern, ':') + 1, open);
    else if (strstr(pattern, "halo:"))
        halo(strchr(pattern, ':') + 1, open);
    else
        run_named(pattern);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int world_rank, world_size, repeats = (int)strtol(argv[2], NULL, 10);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    bytes = (int)strtol(argv[1], NULL, 10);
    out = calloc(2 * (size_t)MOST_PEERS, bytes);
    in = out + (size_t)MOST_PEERS * bytes;
    /* Only a timed run may add traffic of its own: a first round to connect, and barriers. */
    int timed = getenv("PATTERNS_TIMED") != NULL, side = side_of(world_size);
    for (char **pattern = argv + 3; *pattern; pattern++) {
        char *slash = strchr(*pattern, '/'), *name = slash ? slash + 1 : *pattern;
        comm = MPI_COMM_WORLD;
        if (slash)
            MPI_Comm_split(comm, **pattern == 'r' ? world_rank / side : world_rank % side, 0,
                           &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        if (timed) {
            run(name);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        double start = MPI_Wtime();
        for (int repeat = 0; repeat < repeats; repeat++)
            run(name);
        if (timed)
            MPI_Barrier(MPI_COMM_WORLD);
        if (timed && !world_rank)
            printf("seconds %s %.9f\n", *pattern, MPI_Wtime() - start);
    }
    free(out);
    return MPI_Finalize();
}
