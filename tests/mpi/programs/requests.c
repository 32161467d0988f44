/* Every way to finish a request, well or badly. */
#include "scenario.h"

enum { ROOM = 100, SLOTS = 5, MANY = 3000 };

static int out[ROOM], in[SLOTS][ROOM];

enum form { WAIT, WAITALL, WAITANY, WAITSOME, TEST, TESTALL, TESTANY, TESTSOME, PEEK, FORMS };

/* Makes one call, and returns whether all the requests are now complete. */
static int advance(enum form form, MPI_Request *requests, MPI_Status *status, MPI_Status *statuses)
{
    int first = 0, done, index, indices[SLOTS];
    while (first < SLOTS && requests[first] == MPI_REQUEST_NULL)
        first++;
    if (first == SLOTS)
        return 1;

    switch (form) {
    case WAIT:
        CALL(MPI_Wait, &requests[first], status);
        break;
    case WAITALL:
        CALL(MPI_Waitall, SLOTS, requests, statuses);
        break;
    case WAITANY:
        CALL(MPI_Waitany, SLOTS, requests, &index, status);
        break;
    case WAITSOME:
        CALL(MPI_Waitsome, SLOTS, requests, &done, indices, statuses);
        break;
    case TEST:
        CALL(MPI_Test, &requests[first], &done, status);
        break;
    case TESTALL:
        CALL(MPI_Testall, SLOTS, requests, &done, statuses);
        break;
    case TESTANY:
        CALL(MPI_Testany, SLOTS, requests, &index, &done, status);
        break;
    case TESTSOME:
        CALL(MPI_Testsome, SLOTS, requests, &done, indices, statuses);
        break;
    default:
        /* This shows the status but leaves the request, so it must not count as the arrival. */
        CALL(MPI_Request_get_status, requests[first], &done, status);
        if (done)
            CALL(MPI_Wait, &requests[first], status);
    }
    return 0;
}

/* Each form finishes two receives and two sends, after a null slot that shifts the indices. */
static void complete_in_every_form(MPI_Status *status, MPI_Status *statuses)
{
    int peer = 1 - world_rank;
    for (enum form form = WAIT; form < FORMS; form++) {
        MPI_Request requests[SLOTS] = {MPI_REQUEST_NULL};
        CALL(MPI_Irecv, in[1], ROOM, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &requests[1]);
        CALL(MPI_Isend, out, 1 + (int)form, MPI_INT, peer, 2, WORLD, &requests[2]);
        CALL(MPI_Irecv, in[3], ROOM, MPI_INT, peer, 2, WORLD, &requests[3]);
        CALL(MPI_Isend, out, 20, MPI_INT, peer, 1, WORLD, &requests[4]);
        while (!advance(form, requests, status, statuses))
            continue;
    }
}

static void with_statuses(void)
{
    MPI_Status statuses[SLOTS];
    complete_in_every_form(statuses, statuses);
}

static void without_statuses(void)
{
    complete_in_every_form(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE);
}

static void failed_polls(void)
{
    MPI_Request request;
    CALL(MPI_Irecv, in, ROOM, MPI_INT, 0, 0, WORLD, &request);
    for (int i = 0; i < 1000; i++) {
        /* A status from an earlier message, which a failed poll leaves as it is. */
        MPI_Status stale = {0};
        MPI_Message message;
        int done, index;
        MPI_Status_set_elements(&stale, MPI_INT, 50);
        CALL(MPI_Test, &request, &done, &stale);
        CALL(MPI_Testall, 1, &request, &done, &stale);
        CALL(MPI_Testany, 1, &request, &index, &done, &stale);
        CALL(MPI_Testsome, 1, &request, &done, &index, &stale);
        CALL(MPI_Iprobe, 0, 0, WORLD, &done, &stale);
        CALL(MPI_Improbe, 0, 0, WORLD, &done, &message, &stale);
    }
    CALL(MPI_Send, out, 3, MPI_INT, 0, 0, WORLD);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void nothing_to_complete(void)
{
    MPI_Request none = MPI_REQUEST_NULL;
    int done, index;
    CALL(MPI_Wait, &none, MPI_STATUS_IGNORE);
    CALL(MPI_Waitall, 0, &none, MPI_STATUSES_IGNORE);
    CALL(MPI_Waitany, 1, &none, &index, MPI_STATUS_IGNORE);
    EXPECT(index == MPI_UNDEFINED);
    CALL(MPI_Testany, 1, &none, &index, &done, MPI_STATUS_IGNORE);
    EXPECT(done && index == MPI_UNDEFINED);
    CALL(MPI_Waitsome, 1, &none, &done, &index, MPI_STATUSES_IGNORE);
    EXPECT(done == MPI_UNDEFINED);
    CALL(MPI_Testsome, 1, &none, &done, &index, MPI_STATUSES_IGNORE);
    EXPECT(done == MPI_UNDEFINED);
}

static void post_and_wait(int messages)
{
    static MPI_Request requests[MANY];
    static int values[MANY];
    for (int i = 0; i < messages; i++) {
        if (world_rank == 0)
            CALL(MPI_Isend, &values[i], 1, MPI_INT, 1, 0, WORLD, &requests[i]);
        else
            CALL(MPI_Irecv, &values[i], 1, MPI_INT, 0, 0, WORLD, &requests[i]);
    }
    CALL(MPI_Waitall, messages, requests, MPI_STATUSES_IGNORE);
}

static void tiny_sends(void)
{
    post_and_wait(100);
}

static void many_pending(void)
{
    post_and_wait(MANY);
}

static void freed_sends(void)
{
    for (int count = 1; count <= 3; count++) {
        MPI_Request request;
        if (world_rank == 0) {
            CALL(MPI_Issend, out, count, MPI_INT, 1, 0, WORLD, &request);
            CALL(MPI_Request_free, &request);
        } else {
            CALL(MPI_Recv, in, ROOM, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        }
    }
    CALL(MPI_Barrier, WORLD);
}

static int was_cancelled(const MPI_Status *status)
{
    int cancelled;
    MPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

static void cancelled_receive(void)
{
    MPI_Request request;
    MPI_Status status;
    CALL(MPI_Irecv, in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    CALL(MPI_Cancel, &request);
    CALL(MPI_Wait, &request, &status);
    EXPECT(was_cancelled(&status));

    /* Cancelling a receive that has already matched does nothing. */
    CALL(MPI_Irecv, in, ROOM, MPI_INT, 0, 0, WORLD, &request);
    CALL(MPI_Ssend, out, 2, MPI_INT, 0, 0, WORLD);
    CALL(MPI_Cancel, &request);
    CALL(MPI_Wait, &request, &status);
    EXPECT(!was_cancelled(&status));
}

/* An MPI may refuse to cancel a send, so the tally says what happened. */
static void cancelled_send(void)
{
    MPI_Request request;
    MPI_Status status;
    int done = 0;
    CALL(MPI_Issend, out, 5, MPI_INT, 0, 0, WORLD, &request);
    CALL(MPI_Cancel, &request);
    for (int i = 0; i < 100 && !done; i++)
        CALL(MPI_Test, &request, &done, &status);
    if (!done) {
        CALL(MPI_Recv, in, ROOM, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CALL(MPI_Wait, &request, &status);
    }
    tally("delivered", !was_cancelled(&status));
}

static int class_of(int code)
{
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static void bad_arguments(void)
{
    MPI_Request request;
    MPI_Comm made;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    EXPECT(class_of(TRY(MPI_Send, out, 1, MPI_INT, 1000, 0, WORLD)) == MPI_ERR_RANK);
    EXPECT(class_of(TRY(MPI_Send, out, -1, MPI_INT, 0, 0, WORLD)) == MPI_ERR_COUNT);
    EXPECT(class_of(TRY(MPI_Send, out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD)) == MPI_ERR_TYPE);
    EXPECT(class_of(TRY(MPI_Send, out, 1, MPI_INT, 0, 0, MPI_COMM_NULL)) == MPI_ERR_COMM);
    EXPECT(class_of(TRY(MPI_Isend, out, 1, MPI_INT, 0, -5, WORLD, &request)) == MPI_ERR_TAG);
    EXPECT(class_of(TRY(MPI_Irecv, in, 1, MPI_INT, 1000, 0, WORLD, &request)) == MPI_ERR_RANK);
    EXPECT(class_of(TRY(MPI_Recv, in, 1, MPI_INT, 1000, 0, WORLD, MPI_STATUS_IGNORE)) ==
           MPI_ERR_RANK);
    EXPECT(class_of(TRY(MPI_Bcast, out, 1, MPI_INT, 1000, WORLD)) == MPI_ERR_ROOT);
    EXPECT(class_of(TRY(MPI_Comm_dup, MPI_COMM_NULL, &made)) == MPI_ERR_COMM);
}

/* Of three messages of 8 ints, only the last has room. */
static void truncated(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (world_rank == 0) {
        for (int tag = 0; tag < 3; tag++)
            CALL(MPI_Send, out, 8, MPI_INT, 1, tag, WORLD);
        return;
    }
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int code = TRY(MPI_Recv, in, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    EXPECT(class_of(code) == MPI_ERR_TRUNCATE);
    CALL(MPI_Probe, 0, 2, WORLD, MPI_STATUS_IGNORE);
    CALL(MPI_Irecv, in[0], ROOM, MPI_INT, 0, 2, WORLD, &requests[0]);
    CALL(MPI_Irecv, in[1], 2, MPI_INT, 0, 1, WORLD, &requests[1]);
    EXPECT(class_of(TRY(MPI_Waitall, 2, requests, statuses)) == MPI_ERR_IN_STATUS);
    EXPECT(statuses[0].MPI_ERROR == MPI_SUCCESS);
    EXPECT(class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
}

#if MPI_VERSION >= 5
static void peeks_and_flushes(void)
{
    static char buffer[4096];
    MPI_Request requests[2];
    int done = 0, index;
    void *detached;
    MPI_Buffer_attach(buffer, sizeof buffer);
    CALL(MPI_Irecv, in, ROOM, MPI_INT, 0, 0, WORLD, &requests[0]);
    CALL(MPI_Bsend, out, 3, MPI_INT, 0, 0, WORLD);
    while (!done)
        CALL(MPI_Request_get_status_all, 1, requests, &done, MPI_STATUSES_IGNORE);
    CALL(MPI_Request_get_status_any, 1, requests, &index, &done, MPI_STATUS_IGNORE);
    CALL(MPI_Request_get_status_some, 1, requests, &done, &index, MPI_STATUSES_IGNORE);
    CALL(MPI_Buffer_flush, );
    CALL(MPI_Buffer_iflush, &requests[1]);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Buffer_detach, &detached, &index);

    MPI_Comm_attach_buffer(WORLD, buffer, sizeof buffer);
    CALL(MPI_Comm_flush_buffer, WORLD);
    CALL(MPI_Comm_iflush_buffer, WORLD, &requests[1]);
    CALL(MPI_Wait, &requests[1], MPI_STATUS_IGNORE);
    CALL(MPI_Comm_detach_buffer, WORLD, &detached, &index);
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"with_statuses", with_statuses},
        {"without_statuses", without_statuses},
        {"failed_polls", failed_polls},
        {"nothing_to_complete", nothing_to_complete},
        {"tiny_sends", tiny_sends},
        {"many_pending", many_pending},
        {"freed_sends", freed_sends},
        {"cancelled_receive", cancelled_receive},
        {"cancelled_send", cancelled_send},
        {"bad_arguments", bad_arguments},
        {"truncated", truncated},
#if MPI_VERSION >= 5
        {"peeks_and_flushes", peeks_and_flushes},
#endif
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
