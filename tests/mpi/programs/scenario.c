#include "scenario.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_TOTALS = 256 };

int world_rank;
int world_size;

static struct {
    const char *name;
    long amount;
} totals[MAX_TOTALS];
static pthread_mutex_t totals_lock = PTHREAD_MUTEX_INITIALIZER;

void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: rank %d expected %s\n", file, line, world_rank, condition);
    _exit(99);
}

void tally(const char *name, long amount)
{
    pthread_mutex_lock(&totals_lock);
    int i = 0;
    while (totals[i].name && strcmp(totals[i].name, name) != 0)
        i++;
    EXPECT(i < MAX_TOTALS - 1);
    totals[i].name = name;
    totals[i].amount += amount;
    pthread_mutex_unlock(&totals_lock);
}

void save_tally(void)
{
    char path[32];
    snprintf(path, sizeof path, "tally-%ld", (long)getpid());
    FILE *file = fopen(path, "w");
    EXPECT(file);
    for (int i = 0; totals[i].name; i++)
        fprintf(file, "%s\t%ld\n", totals[i].name, totals[i].amount);
    EXPECT(fclose(file) == 0);
}

int play_scenario(int argc, char **argv, const struct scenario *table, int thread_level)
{
    EXPECT(argc > 1);
    while (table->name && strcmp(table->name, argv[1]) != 0)
        table++;
    EXPECT(table->name);

    if (thread_level == MPI_THREAD_SINGLE) {
        CALL(MPI_Init, &argc, &argv);
    } else {
        int provided;
        CALL(MPI_Init_thread, &argc, &argv, thread_level, &provided);
        EXPECT(provided >= thread_level);
    }
    MPI_Comm_rank(WORLD, &world_rank);
    MPI_Comm_size(WORLD, &world_size);
    table->play();
    tally("MPI_Finalize", 1);
    EXPECT(MPI_Finalize() == MPI_SUCCESS);
    save_tally();
    return 0;
}

MPI_Comm reversed_world(void)
{
    MPI_Comm reversed;
    CALL(MPI_Comm_split, WORLD, 0, -world_rank, &reversed);
    return reversed;
}

MPI_Comm split_intercommunicator(int boundary)
{
    int low = world_rank < boundary;
    MPI_Comm side, inter;
    CALL(MPI_Comm_split, WORLD, low, 0, &side);
    CALL(MPI_Intercomm_create, side, 0, WORLD, low ? boundary : 0, 0, &inter);
    CALL(MPI_Comm_free, &side);
    return inter;
}

void send_to_self(int bytes)
{
    static char out[4096], in[4096];
    CALL(MPI_Sendrecv, out, bytes, MPI_BYTE, world_rank, 0, in, bytes, MPI_BYTE, world_rank, 0,
         WORLD, MPI_STATUS_IGNORE);
}
