/* Every way to send and receive a message. Rank 0 sends to rank 1 unless a scenario says more. */
#include "scenario.h"

#include <unistd.h>

/* Receives are posted for ROOM ints, more than any message holds. */
enum { ROOM = 250, MODES = 12 };

static int out[ROOM], in[MODES][ROOM];

static int next_rank(void)
{
    return (world_rank + 1) % world_size;
}

static int previous_rank(void)
{
    return (world_rank + world_size - 1) % world_size;
}

static void ring(void)
{
    for (int i = 0; i < 10; i++) {
        MPI_Request request;
        CALL(MPI_Irecv, in, 1000, MPI_BYTE, previous_rank(), 0, WORLD, &request);
        CALL(MPI_Send, out, 1000, MPI_BYTE, next_rank(), 0, WORLD);
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
}

static void send_in_every_mode(void)
{
    static char buffer[8192];
    MPI_Request requests[4];
    MPI_Buffer_attach(buffer, sizeof buffer);

    CALL(SIZED(MPI_Send), out, 1, MPI_INT, 1, 0, WORLD);
    CALL(SIZED(MPI_Ssend), out, 2, MPI_INT, 1, 1, WORLD);
    CALL(SIZED(MPI_Bsend), out, 3, MPI_INT, 1, 2, WORLD);
    CALL(SIZED(MPI_Rsend), out, 4, MPI_INT, 1, 3, WORLD);

    CALL(SIZED(MPI_Isend), out, 5, MPI_INT, 1, 4, WORLD, &requests[0]);
    CALL(SIZED(MPI_Issend), out, 6, MPI_INT, 1, 5, WORLD, &requests[1]);
    CALL(SIZED(MPI_Ibsend), out, 7, MPI_INT, 1, 6, WORLD, &requests[2]);
    CALL(SIZED(MPI_Irsend), out, 8, MPI_INT, 1, 7, WORLD, &requests[3]);
    CALL(MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);

    CALL(SIZED(MPI_Send_init), out, 9, MPI_INT, 1, 8, WORLD, &requests[0]);
    CALL(SIZED(MPI_Ssend_init), out, 10, MPI_INT, 1, 9, WORLD, &requests[1]);
    CALL(SIZED(MPI_Bsend_init), out, 11, MPI_INT, 1, 10, WORLD, &requests[2]);
    CALL(SIZED(MPI_Rsend_init), out, 12, MPI_INT, 1, 11, WORLD, &requests[3]);
    CALL(MPI_Startall, 4, requests);
    CALL(MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 4; i++)
        CALL(MPI_Request_free, &requests[i]);

    void *detached;
    element_count size;
    CALL(SIZED(MPI_Buffer_detach), &detached, &size);
}

static void modes(void)
{
    if (world_rank == 0) {
        /* Ready sends need their receives posted first. */
        CALL(MPI_Barrier, WORLD);
        send_in_every_mode();
        return;
    }
    MPI_Request requests[MODES];
    for (int tag = 0; tag < MODES; tag++)
        CALL(SIZED(MPI_Irecv), in[tag], ROOM, MPI_INT, 0, tag, WORLD, &requests[tag]);
    CALL(MPI_Barrier, WORLD);
    CALL(MPI_Waitall, MODES, requests, MPI_STATUSES_IGNORE);
}

/* An open chain, so that each end has MPI_PROC_NULL on one side. */
static void sendrecv(void)
{
    int to = world_rank + 1 < world_size ? world_rank + 1 : MPI_PROC_NULL;
    int from = world_rank > 0 ? world_rank - 1 : MPI_PROC_NULL;
    CALL(SIZED(MPI_Sendrecv), out, 3, MPI_INT, to, 0, in, ROOM, MPI_INT, from, 0, WORLD,
         MPI_STATUS_IGNORE);

    int values[5] = {world_rank};
    MPI_Status status;
    CALL(SIZED(MPI_Sendrecv_replace), values, 5, MPI_INT, previous_rank(), 1, MPI_ANY_SOURCE, 1,
         WORLD, &status);
    EXPECT(values[0] == next_rank() && status.MPI_SOURCE == next_rank());
}

static void probes(void)
{
    if (world_rank == 0) {
        for (int tag = 1; tag <= 4; tag++)
            CALL(MPI_Send, out, tag, MPI_INT, 1, tag, WORLD);
        return;
    }
    MPI_Message third, fourth;
    MPI_Request request;
    int found = 0;
    CALL(MPI_Probe, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
    CALL(SIZED(MPI_Recv), in, ROOM, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    while (!found)
        CALL(MPI_Iprobe, 0, 2, WORLD, &found, MPI_STATUS_IGNORE);
    CALL(SIZED(MPI_Recv), in, ROOM, MPI_INT, 0, 2, WORLD, MPI_STATUS_IGNORE);

    CALL(MPI_Mprobe, MPI_ANY_SOURCE, 3, WORLD, &third, MPI_STATUS_IGNORE);
    for (found = 0; !found;)
        CALL(MPI_Improbe, 0, 4, WORLD, &found, &fourth, MPI_STATUS_IGNORE);
    CALL(SIZED(MPI_Imrecv), in, ROOM, MPI_INT, &fourth, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(SIZED(MPI_Mrecv), in, ROOM, MPI_INT, &third, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request used, unused;
    if (world_rank == 0) {
        CALL(SIZED(MPI_Send_init), out, 10, MPI_INT, 1, 0, WORLD, &used);
        CALL(SIZED(MPI_Send_init), out, 99, MPI_INT, 1, 1, WORLD, &unused);
    } else {
        CALL(SIZED(MPI_Recv_init), in[0], ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &used);
        CALL(SIZED(MPI_Recv_init), in[1], ROOM, MPI_INT, 0, 1, WORLD, &unused);
    }
    for (int i = 0; i < 5; i++) {
        CALL(MPI_Start, &used);
        CALL(MPI_Wait, &used, MPI_STATUS_IGNORE);
        /* The request is inactive now, so this completes nothing. */
        CALL(MPI_Wait, &used, MPI_STATUS_IGNORE);
    }
    CALL(MPI_Request_free, &used);
    CALL(MPI_Request_free, &unused);
}

static void wildcard(void)
{
    if (world_rank > 0) {
        for (int tag = 0; tag < 2; tag++)
            CALL(MPI_Send, out, world_rank + 10 * tag, MPI_INT, 0, tag, WORLD);
        return;
    }
    for (int i = 1; i < world_size; i++) {
        MPI_Status status;
        MPI_Request request;
        int count;
        CALL(MPI_Recv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        EXPECT(count == status.MPI_SOURCE);
        CALL(MPI_Irecv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
}

static void null_peer(void)
{
    MPI_Request requests[5];
    MPI_Message message;
    CALL(MPI_Send, out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CALL(MPI_Recv, in, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    CALL(MPI_Mprobe, MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(MPI_Mrecv, in, 5, MPI_INT, &message, MPI_STATUS_IGNORE);

    CALL(MPI_Send_init, out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    CALL(MPI_Recv_init, in[0], 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    CALL(MPI_Startall, 2, requests);
    CALL(MPI_Isend, out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    CALL(MPI_Irecv, in[1], 5, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[3]);
    CALL(MPI_Mprobe, MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(MPI_Imrecv, in[2], 5, MPI_INT, &message, &requests[4]);
    CALL(MPI_Waitall, 5, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Request_free, &requests[0]);
    CALL(MPI_Request_free, &requests[1]);
}

/* Open MPI swaps the handle when it restarts a request whose last message is still buffered. */
static void restarted_while_buffered(void)
{
    enum { BYTES = 100 * 1000, ROUNDS = 3 };
    static char message[BYTES], buffer[4 * ROUNDS * BYTES];
    if (world_rank == 1) {
        CALL(MPI_Barrier, WORLD);
        for (int i = 0; i < 3 * ROUNDS; i++)
            CALL(MPI_Recv, message, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request requests[2];
    MPI_Buffer_attach(buffer, sizeof buffer);
    CALL(MPI_Bsend_init, message, BYTES, MPI_BYTE, 1, 0, WORLD, &requests[0]);
    CALL(MPI_Bsend_init, message, BYTES / 2, MPI_BYTE, 1, 0, WORLD, &requests[1]);
    for (int i = 0; i < ROUNDS; i++) {
        CALL(MPI_Start, &requests[0]);
        CALL(MPI_Wait, &requests[0], MPI_STATUS_IGNORE);
        CALL(MPI_Startall, 2, requests);
        CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    }
    CALL(MPI_Barrier, WORLD);
    CALL(MPI_Request_free, &requests[0]);
    CALL(MPI_Request_free, &requests[1]);
    void *detached;
    int size;
    CALL(MPI_Buffer_detach, &detached, &size);
}

static void self_and_empty(void)
{
    CALL(MPI_Sendrecv, out, 7, MPI_INT, 0, 0, in, ROOM, MPI_INT, 0, 0, MPI_COMM_SELF,
         MPI_STATUS_IGNORE);
    if (world_rank == 0)
        CALL(MPI_Send, NULL, 0, MPI_INT, 1, 0, WORLD);
    else
        CALL(MPI_Recv, in, ROOM, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void late_sender(void)
{
    if (world_rank == 0) {
        CALL(MPI_Probe, 1, 0, WORLD, MPI_STATUS_IGNORE);
        usleep(400 * 1000);
    }
    double start = MPI_Wtime();
    CALL(MPI_Sendrecv, out, 1, MPI_INT, next_rank(), 0, in, 1, MPI_INT, next_rank(), 0, WORLD,
         MPI_STATUS_IGNORE);
    tally("microseconds", (long)((MPI_Wtime() - start) * 1e6));
}

#if HAS_MPI4
static void isendrecv(void)
{
    MPI_Request requests[2];
    CALL(SIZED(MPI_Isendrecv), out, 3, MPI_INT, next_rank(), 0, in[0], 3, MPI_INT, previous_rank(),
         0, WORLD, &requests[0]);
    CALL(SIZED(MPI_Isendrecv_replace), in[1], 5, MPI_INT, previous_rank(), 1, next_rank(), 1, WORLD,
         &requests[1]);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
}

static void partitioned(void)
{
    MPI_Request request;
    if (world_rank == 0)
        CALL(MPI_Psend_init, out, 4, 5, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        CALL(MPI_Precv_init, in, 4, 5, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        CALL(MPI_Start, &request);
        if (world_rank == 0) {
            int last = 3;
            CALL(MPI_Pready, 0, request);
            CALL(MPI_Pready_range, 1, 2, request);
            CALL(MPI_Pready_list, 1, &last, request);
        } else {
            for (int arrived = 0; !arrived;)
                CALL(MPI_Parrived, request, 0, &arrived);
        }
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
    CALL(MPI_Request_free, &request);
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"ring", ring},
        {"modes", modes},
        {"sendrecv", sendrecv},
        {"probes", probes},
        {"persistent", persistent},
        {"restarted_while_buffered", restarted_while_buffered},
        {"wildcard", wildcard},
        {"null_peer", null_peer},
        {"self_and_empty", self_and_empty},
        {"late_sender", late_sender},
#if HAS_MPI4
        {"isendrecv", isendrecv},
        {"partitioned", partitioned},
#endif
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
