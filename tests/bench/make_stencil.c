/* Writes the trace of a periodic 3D stencil with an all-to-all and a reduction in each step.
 *
 *   make_stencil FOLDER X Y Z STEPS */
#include "support/made_trace.h"

#include <stdio.h>
#include <stdlib.h>

enum { RANKS_PER_NODE = 50, FACE_BYTES = 8192, MOST_DELAY_NS = 8000, EXCHANGE_NS = 10000 };

static int neighbor(int rank, int stride, int extent, int way)
{
    int own = rank / stride % extent;
    return rank + ((own + way + extent) % extent - own) * stride;
}

/* Ranks start at different times and end together, so that nothing arrives before it left. */
static void exchange(struct made_trace *trace, int to, int from, long step)
{
    uint64_t end = trace->now + EXCHANGE_NS, bytes = FACE_BYTES + step % 7;
    trace->now += rw_hash_word(step, to) % MOST_DELAY_NS;
    made_send(trace, to, bytes);
    made_call(trace, RW_MPI_Recv, 11, RW_ROLE_RECEIVE, from, bytes, 0, end - trace->now);
}

static void write_rank(const char *folder, int rank, const int extents[3], long steps)
{
    char host[32], cpus[16];
    snprintf(host, sizeof host, "node%d", rank / RANKS_PER_NODE);
    snprintf(cpus, sizeof cpus, "%d", rank % RANKS_PER_NODE);
    struct made_trace trace;
    made_open(&trace, (struct made_options){folder, rank, extents[0] * extents[1] * extents[2],
                                            host, cpus, .buffered = true});
    for (long step = 0; step < steps; step++) {
        for (int axis = 0, stride = 1; axis < 3; stride *= extents[axis++])
            for (int way = -1; way <= 1; way += 2)
                exchange(&trace, neighbor(rank, stride, extents[axis], way),
                         neighbor(rank, stride, extents[axis], -way), step);
        made_alltoall(&trace, 8);
        made_call(&trace, RW_MPI_Allreduce, 30, RW_ROLE_COLLECTIVE, RW_PEER_NONE, 8, 8, 3000);
        trace.now += 100000;
    }
    made_finish(&trace);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    int extents[3];
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = (int)strtol(argv[2 + axis], NULL, 10);
    for (int rank = 0; rank < extents[0] * extents[1] * extents[2]; rank++)
        write_rank(argv[1], rank, extents, strtol(argv[5], NULL, 10));
    return 0;
}
