/* Sends, receives and probes. A send counts when it is posted, a receive when it completes. */
#include "record/handlers.h"

/* Where both kinds of Sendrecv have their destination and the tag for it. */
enum { SENDRECV_DESTINATION = 4, SENDRECV_TAG = 5 };

static void send(struct rw_call *call, uint64_t bytes)
{
    struct rw_message message = rw_message(RW_ROLE_SEND, call->peer, call->tag, bytes, 0);
    rw_call_report(call, message);
    rw_call_track(call, message);
}

void rw_after_send(struct rw_call *call)
{
    if (call->peer != RW_PEER_NONE)
        send(call, rw_bytes_arg(call, 2));
}

static uint64_t partitioned_bytes(const struct rw_call *call)
{
    return (uint64_t)rw_int_arg(call, 2) * rw_bytes_arg(call, 3);
}

void rw_after_psend(struct rw_call *call)
{
    if (call->peer != RW_PEER_NONE)
        send(call, partitioned_bytes(call));
}

/* Replaces any wildcards with what matched, and returns its size. */
static uint64_t read_match(struct rw_call *call)
{
    struct rw_status status = rw_read_status(rw_last_arg(call));
    if (call->peer == RW_PEER_ANY)
        call->peer = rw_comm_peer(call->comm, status.source);
    call->tag = status.tag;
    return status.bytes;
}

static void post(struct rw_call *call, uint64_t known_bytes)
{
    rw_call_report(call, rw_message(RW_ROLE_POST, call->peer, call->tag, 0, 0));
    if (call->peer == RW_PEER_ANY) {
        call->request.comm = call->comm;
        call->comm = NULL;
    }
    rw_call_track(call, rw_message(RW_ROLE_POST, call->peer, call->tag, known_bytes, 0));
}

void rw_after_recv(struct rw_call *call)
{
    if (call->peer == RW_PEER_NONE)
        return;
    if (rw_is_blocking(call)) {
        uint64_t bytes = read_match(call);
        rw_call_report(call, rw_message(RW_ROLE_RECEIVE, call->peer, call->tag, bytes, 0));
    } else {
        post(call, 0);
    }
}

/* Both sides of a partitioned message must give the same size. */
void rw_after_precv(struct rw_call *call)
{
    call->request.sized = true;
    if (call->peer != RW_PEER_NONE)
        post(call, partitioned_bytes(call));
}

void rw_before_sendrecv(struct rw_call *call)
{
    if (call->comm)
        rw_call_awaits(call, rw_comm_peer(call->comm, rw_int_arg(call, SENDRECV_DESTINATION)));
}

void rw_after_sendrecv(struct rw_call *call)
{
    int32_t destination = rw_comm_peer(call->comm, rw_int_arg(call, SENDRECV_DESTINATION));
    if (destination != RW_PEER_NONE)
        rw_call_report(call, rw_message(RW_ROLE_SEND, destination, rw_int_arg(call, SENDRECV_TAG),
                                        rw_bytes_arg(call, 2), 0));
    rw_after_recv(call);
}

void rw_after_probe(struct rw_call *call)
{
    read_match(call);
}

/* A matched probe takes the message out of the queue, so it is what posts the receive. */
void rw_after_mprobe(struct rw_call *call)
{
    if (call->peer == RW_PEER_NONE)
        return;
    read_match(call);
    struct rw_request matched = {.origin = call->origin,
                                 .message = rw_message(RW_ROLE_POST, call->peer, call->tag, 0, 0)};
    matched.post = rw_call_emit(call, &matched.message);
    rw_word handle = rw_handle_at(rw_pointer_arg(call, call->function->arity - 1U), 0);
    rw_request_add(handle | RW_MATCHED_KEY, &matched);
}

void rw_before_mrecv(struct rw_call *call)
{
    const void *handle = rw_pointer_arg(call, 4);
    pthread_mutex_t *tables = rw_lock_tables();
    if (handle &&
        rw_request_take(rw_handle_at(handle, 0) | RW_MATCHED_KEY, UINT64_MAX, &call->request)) {
        call->peer = call->request.message.peer;
        call->origin.comm = call->request.origin.comm;
    }
    rw_unlock(tables);
    rw_call_awaits(call, call->peer);
}

void rw_after_mrecv(struct rw_call *call)
{
    if (call->peer == RW_PEER_NONE)
        return;
    if (rw_is_blocking(call)) {
        uint64_t bytes = read_match(call);
        rw_call_report(
            call, rw_message(RW_ROLE_RECEIVE, call->peer, call->tag, bytes, call->request.post));
    } else {
        rw_call_track(call, call->request.message);
    }
}

void rw_after_start(struct rw_call *call)
{
    rw_call_emit_bare(call);
    int count = call->function->shape == RW_STARTALL ? rw_int_arg(call, 1) : 1;
    for (int i = 0; i < count; i++) {
        pthread_mutex_t *tables = rw_lock_tables();
        struct rw_request *request =
            rw_request_find(rw_handle_at(rw_last_arg(call), (size_t)i), UINT64_MAX);
        if (request && request->persistent) {
            request->active = true;
            RW_EACH (message, &request->on_start)
                request->post = rw_emit(&request->origin, message, NULL);
        }
        rw_unlock(tables);
    }
}
