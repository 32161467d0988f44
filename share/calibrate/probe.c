/* Measures latency and bandwidth between rank 0 and a rank at each level of distance from it.
 * `rankwise calibrate` compiles this with the user's MPI, and reads the lines that it prints:
 *
 *   rankwise-probe LEVEL BYTES_A_SECOND LATENCY_SECONDS OVERHEAD_SECONDS
 *
 * With a size as its argument, it measures exchanges of one such message at a time.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum level { CACHE, NUMA, PACKAGE, NODE, NETWORK, LEVELS };
enum {
    TRIPS = 201,
    BURST = 64,
    TRIALS = 3,
    BLOCK = 1 << 18,
    WINDOW = 8,
    MOST_BLOCKS = 1 << 14,
    MOST_STREAMS = 8
};

static const char *const level_names[] = {"cache", "numa", "package", "node", "network"};
static const double trial_seconds = 0.15;

/* What a rank's CPU is in at each level, or -1; for NODE, the lowest rank there. */
struct place {
    int within[NETWORK];
};

static int rank, ranks;
/* With several under way, one message's handshake seldom leaves the link idle. */
static int block = BLOCK, window = WINDOW;
static char *sent, *received;

static int cpu_number(int cpu, const char *file)
{
    char path[128], line[32];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, file);
    FILE *stream = fopen(path, "r");
    int number = stream && fgets(line, sizeof line, stream) ? (int)strtol(line, NULL, 10) : -1;
    if (stream)
        fclose(stream);
    return number;
}

/* A rank that is not bound counts as being where it is now. */
static struct place find_place(void)
{
    unsigned cpu = 0, numa = 0;
    syscall(SYS_getcpu, &cpu, &numa, NULL);
    struct place place = {{cpu_number((int)cpu, "cache/index3/shared_cpu_list"), (int)numa,
                           cpu_number((int)cpu, "topology/physical_package_id"), rank}};
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Bcast(&place.within[NODE], 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    return place;
}

static enum level level_between(const struct place *a, const struct place *b)
{
    int level = NETWORK;
    while (level > CACHE && a->within[level - 1] >= 0 &&
           a->within[level - 1] == b->within[level - 1])
        level--;
    return (enum level)level;
}

static int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, by_value);
    return values[count / 2];
}

/* The time for some empty messages to the partner and one back. */
static double round_trip(int partner, int messages, int repeats)
{
    double seconds[TRIPS];
    for (int trip = 0; trip < repeats; trip++) {
        double start = MPI_Wtime();
        for (int i = 0; i <= messages; i++) {
            if ((rank < partner) == (i < messages))
                MPI_Send(sent, 0, MPI_BYTE, partner, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(received, 0, MPI_BYTE, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        seconds[trip] = MPI_Wtime() - start;
    }
    return median(seconds, repeats);
}

static double exchange(MPI_Comm streams, int partner, int blocks)
{
    MPI_Barrier(streams);
    double start = MPI_Wtime();
    MPI_Request requests[2 * WINDOW];
    for (int i = 0; i < 2 * WINDOW; i++)
        requests[i] = MPI_REQUEST_NULL;
    for (int i = 0; i < blocks; i++) {
        int slot = i % window;
        MPI_Waitall(2, requests + 2 * slot, MPI_STATUSES_IGNORE);
        MPI_Irecv(received + slot * block, block, MPI_BYTE, partner, 1, MPI_COMM_WORLD,
                  &requests[2 * slot]);
        MPI_Isend(sent, block, MPI_BYTE, partner, 1, MPI_COMM_WORLD, &requests[2 * slot + 1]);
    }
    MPI_Waitall(2 * WINDOW, requests, MPI_STATUSES_IGNORE);
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, streams);
    return seconds;
}

/* Each way, with both ways busy, as they are in an exchange. */
static double bandwidth(MPI_Comm streams, int partner, double latency)
{
    int members, blocks = window;
    MPI_Comm_size(streams, &members);
    while (exchange(streams, partner, blocks) < trial_seconds && blocks < MOST_BLOCKS)
        blocks *= 2;
    double seconds[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++)
        seconds[trial] = exchange(streams, partner, blocks);
    /* The model adds a latency to each exchange, so that is no part of its time on the link. */
    double each = median(seconds, TRIALS) / blocks;
    if (window == 1)
        each -= latency < each / 2 ? latency : each / 2;
    return members / 2.0 * block / each;
}

/* This rank's partner at a level, or -1. One pair may not fill a network link, so there the ranks
 * of rank 0's node pair up with those of the next node. */
static int partner_at(enum level level, const struct place *places)
{
    int first = 1;
    while (first < ranks && level_between(&places[0], &places[first]) != level)
        first++;
    for (int near = 0, far = first, pair = 0;
         near < ranks && far < ranks && pair < (level == NETWORK ? MOST_STREAMS : 1); pair++) {
        if (rank == near || rank == far)
            return rank == near ? far : near;
        while (++near < ranks && places[near].within[NODE] != places[0].within[NODE])
            continue;
        while (++far < ranks && places[far].within[NODE] != places[first].within[NODE])
            continue;
    }
    return -1;
}

/* A rank that spins while it waits would disturb the others. */
static void sleep_until_all_are_done(MPI_Comm all)
{
    MPI_Request request;
    MPI_Ibarrier(all, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(2000);
}

static void measure(enum level level, const struct place *places)
{
    int partner = partner_at(level, places);
    MPI_Comm streams;
    MPI_Comm_split(MPI_COMM_WORLD, partner < 0 ? MPI_UNDEFINED : 0, rank, &streams);
    double latency = 0, overhead = 0;
    if (partner == 0 || (rank == 0 && partner > 0)) {
        latency = round_trip(partner, 1, TRIPS) / 2;
        overhead = (round_trip(partner, 1 + BURST, TRIALS) - 2 * latency) / BURST;
    }
    if (partner >= 0) {
        sleep_until_all_are_done(streams);
        double rate = bandwidth(streams, partner, latency);
        if (rank == 0)
            printf("rankwise-probe %s %.6g %.6g %.6g\n", level_names[level], rate, latency,
                   overhead);
        MPI_Comm_free(&streams);
    }
    sleep_until_all_are_done(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (argc > 1) {
        block = (int)strtol(argv[1], NULL, 10);
        window = 1;
    }
    size_t bytes = (size_t)(1 + window) * (size_t)block;
    sent = malloc(bytes);
    struct place own = find_place(), *places = calloc((size_t)ranks, sizeof *places);
    if (!sent || !places) {
        free(places);
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    memset(sent, 1, bytes);
    received = sent + block;
    MPI_Allgather(&own, NETWORK, MPI_INT, places, NETWORK, MPI_INT, MPI_COMM_WORLD);
    for (int level = CACHE; level < LEVELS; level++)
        measure((enum level)level, places);
    free(places);
    free(sent);
    return MPI_Finalize();
}
