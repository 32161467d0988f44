/* One intercepted call, and the handlers that know what its arguments mean. */
#ifndef RW_RECORD_CALL_H
#define RW_RECORD_CALL_H

#include "record/requests.h"

/* Calls on up to this many requests need no allocation. */
enum { RW_FEW_REQUESTS = 32 };

struct rw_call {
    rw_word *args; /* from 1, as the standard counts them */
    const struct rw_function *function;
    struct rw_thread *thread;
    struct rw_origin origin;
    struct rw_timing timing;
    struct rw_comm *comm; /* a reference to the communicator or window that it acts on */
    int32_t peer, tag;    /* whom it names */
    int result;
    bool emitted;
    struct rw_request request; /* the one that it makes, or the matched message that it takes */

    /* Copies of the handles that MPI is about to overwrite, and statuses that the program ignores.
     */
    int request_count;
    uint64_t mark;
    void *handles, *heap;
    rw_word few_handles[RW_FEW_REQUESTS];
    _Alignas(8) int few_statuses[RW_FEW_REQUESTS * (RW_MAX_STATUS_BYTES / sizeof(int))];
};

/* Positions count from 1, and 0 means that the shape has no such argument. */
struct rw_handler {
    uint8_t comm, window, peer, tag;
    uint8_t flag;      /* a poll, which has failed if this is left false */
    bool reads_status; /* the last argument of the blocking form */
    bool sees_failures;
    void (*before)(struct rw_call *);
    void (*after)(struct rw_call *); /* on success; reports what the call did */
    void (*then)(struct rw_call *);  /* on success, once the call is in the trace */
};

extern const struct rw_handler rw_handlers[RW_SHAPE_COUNT];

/* Every wrapper's body. An entry is twice the function's number, plus one for the PMPI name. */
int rw_intercept(unsigned entry, rw_word *args, const void *return_address);

static inline int rw_int_arg(const struct rw_call *call, unsigned position)
{
    return (int)call->args[position];
}

static inline void *rw_pointer_arg(const struct rw_call *call, unsigned position)
{
    return (void *)call->args[position];
}

static inline void *rw_last_arg(const struct rw_call *call)
{
    return rw_pointer_arg(call, call->function->arity);
}

static inline int64_t rw_count_arg(const struct rw_call *call, unsigned position)
{
    return call->function->form & RW_LARGE ? (int64_t)call->args[position]
                                           : rw_int_arg(call, position);
}

/* The bytes of a count and the datatype after it. */
static inline uint64_t rw_bytes_arg(const struct rw_call *call, unsigned position)
{
    return rw_payload_bytes(rw_count_arg(call, position), call->args[position + 1]);
}

static inline bool rw_is_blocking(const struct rw_call *call)
{
    return !(call->function->form & (RW_NONBLOCKING | RW_PERSISTENT));
}

/* Records the call with its first message, and later ones as its parts. Returns as rw_emit. */
static inline uint64_t rw_call_emit(struct rw_call *call, const struct rw_message *message)
{
    const struct rw_timing *timing = call->emitted ? NULL : &call->timing;
    call->emitted = true;
    return rw_emit(&call->origin, message, timing);
}

/* Records the call, if it has not been, so that parts from other origins can follow. */
static inline void rw_call_emit_bare(struct rw_call *call)
{
    if (!call->emitted)
        rw_call_emit(call, &(struct rw_message){.peer = call->peer, .tag = call->tag});
}

/* Reports one message of the call: now, or at each start of a persistent request. */
static inline void rw_call_report(struct rw_call *call, struct rw_message message)
{
    if (!(call->function->form & RW_PERSISTENT)) {
        call->request.post = rw_call_emit(call, &message);
        return;
    }
    struct rw_message *kept = RW_TRY_PUSH(&call->request.on_start);
    if (kept)
        *kept = message;
    else
        rw_stop(RW_NO_MEMORY);
}

/* Unless the call is blocking, remembers its request as completing this message. */
static inline void rw_call_track(struct rw_call *call, struct rw_message message)
{
    if (rw_is_blocking(call))
        return;
    struct rw_request *request = &call->request;
    request->origin = call->origin;
    request->message = message;
    request->persistent = call->function->form & RW_PERSISTENT;
    request->active = !request->persistent;
    rw_request_add(rw_handle_at(rw_last_arg(call), 0), request);
}

/* Adds to the peers that a hang would be blamed on. */
static inline void rw_call_awaits(struct rw_call *call, int32_t peer)
{
    struct rw_slot *slot = call->thread->slot;
    uint32_t count = slot->peer_count;
    if (peer == RW_PEER_NONE || count == RW_SLOT_PEERS)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (slot->peers[i] == peer)
            return;
    __atomic_store_n(&slot->peers[count], peer, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->peer_count, count + 1, __ATOMIC_RELAXED);
}

#endif
