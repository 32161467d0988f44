/* The path of every intercepted call: decide whose it is, time it, and hand it to its handler. */
#include "record/call.h"

#include "record/arguments.h"
#include "record/clock.h"
#include "record/describe.h"
#include "record/lifecycle.h"
#include "record/pinning.h"
#include "record/sites.h"
#include "record/symbols.h"

#include <errno.h>
#include <stdio.h>

/* MPI_ERR_OTHER in Open MPI and the standard ABI, and MPI_ERR_INTERN in MPICH. */
enum { MPI_ERROR_CODE = 16 };

static void *next_definitions[2 * RW_FUNCTION_COUNT];

/* Reached by a program that probes for a function, finds the recorder's, and takes it for MPI's. */
static int missing_function(void)
{
    return MPI_ERROR_CODE;
}

static __attribute__((noinline)) void *find_next(unsigned entry)
{
    int program_errno = errno;
    char name[64];
    snprintf(name, sizeof name, "%s%s", entry & 1 ? "P" : "", rw_functions[entry / 2].name);
    void *next = rw_next_symbol(name);
    if (!next) {
        rw_warn("the program called %s, which its MPI library does not have", name);
        next = missing_function;
    }
    __atomic_store_n(&next_definitions[entry], next, __ATOMIC_RELAXED);
    errno = program_errno;
    return next;
}

#define WORD(n) rw_word
#define ARGUMENT(n) args[n]
#define CASE(arity) \
    case arity:     \
        return ((int (*)(RW_LIST(arity, WORD)))next)(RW_LIST(arity, ARGUMENT))

static int forward(unsigned entry, const rw_word *args)
{
    void *next = __atomic_load_n(&next_definitions[entry], __ATOMIC_RELAXED);
    if (__builtin_expect(!next, 0))
        next = find_next(entry);
    switch (rw_functions[entry / 2].arity) {
    default:
        CASE(1);
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
        CASE(8);
        CASE(9);
        CASE(10);
        CASE(11);
        CASE(12);
        CASE(13);
    }
}

static inline void use_comm(struct rw_call *call, const struct rw_handler *handler,
                            struct rw_comm *comm)
{
    call->comm = comm;
    if (!comm)
        return;
    call->origin.comm = comm->definition.id;
    if (handler->peer)
        call->peer = rw_comm_peer(comm, rw_int_arg(call, handler->peer));
}

static inline void begin(struct rw_call *call, const struct rw_handler *handler, unsigned function,
                         rw_word *args, uint64_t site)
{
    call->args = args;
    call->function = &rw_functions[function];
    call->origin = (struct rw_origin){site, RW_NO_COMM, (uint16_t)function};
    call->comm = NULL;
    call->peer = RW_PEER_NONE;
    call->tag = handler->tag ? rw_int_arg(call, handler->tag) : 0;
    call->emitted = false;
    if (!rw_is_blocking(call))
        call->request = (struct rw_request){0};
    if (handler->comm)
        use_comm(call, handler, rw_comm_find(rw_handle(args[handler->comm])));
    else if (handler->window)
        use_comm(call, handler, rw_comm_find(rw_handle(args[handler->window]) | RW_WINDOW_KEY));
    rw_word *last = &args[call->function->arity];
    if (handler->reads_status && rw_is_blocking(call) && *last == rw_mpi.abi.status_ignore)
        *last = (rw_word)call->few_statuses;

    struct rw_slot *slot = call->thread->slot;
    __atomic_store_n(&slot->site, site, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->function, function, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->peers[0], call->peer, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->peer_count, call->peer != RW_PEER_NONE, __ATOMIC_RELAXED);
    if (handler->before)
        handler->before(call);
    __atomic_store_n(&slot->comm, call->origin.comm, __ATOMIC_RELAXED);
}

/* Handles are looked into only after MPI has accepted them, so a bad one fails as it would have. */
static inline void end(struct rw_call *call, const struct rw_handler *handler)
{
    bool succeeded = call->result == 0;
    if (succeeded && handler->comm && !call->comm)
        use_comm(call, handler, rw_adopt_comm(rw_handle(call->args[handler->comm])));
    if (!call->comm && (handler->comm || handler->window))
        succeeded = false;

    if (succeeded && handler->flag && !*(int *)rw_pointer_arg(call, handler->flag))
        rw_call_emit(call,
                     &(struct rw_message){RW_ROLE_POLL, .peer = call->peer, .tag = call->tag});
    else if (handler->after && (succeeded || handler->sees_failures))
        handler->after(call);
    rw_call_emit_bare(call);
    rw_comm_release(call->comm);
    __atomic_store_n(&call->thread->slot->start, 0, __ATOMIC_RELEASE);
    if (call->timing.start + call->timing.duration > call->thread->sample_at)
        rw_pinning_sample(call->thread);
    if (succeeded && handler->then)
        handler->then(call);
}

static inline int record(struct rw_thread *thread, unsigned entry, rw_word *args,
                         const void *return_address)
{
    const struct rw_handler *handler = &rw_handlers[rw_functions[entry / 2].shape];
    struct rw_call call;
    call.thread = thread;
    begin(&call, handler, entry / 2, args, rw_call_site(thread, return_address));
    thread->frame = args;
    thread->inner_ticks = 0;

    uint64_t start = rw_ticks();
    __atomic_store_n(&thread->slot->start, start, __ATOMIC_RELEASE);
    call.result = forward(entry, args);
    uint64_t stop = rw_ticks();

    uint64_t duration = stop > start ? stop - start : 0;
    call.timing =
        (struct rw_timing){start, duration, duration - RW_MIN(thread->inner_ticks, duration)};
    end(&call, handler);
    thread->frame = NULL;
    return call.result;
}

/* Within a call, MPI and other tools use the PMPI names, except that parts of MPI-IO use the
 * plain ones. A callback of the program's uses the plain names or a binding, and if it ends by
 * jumping to MPI, the return address is in the library that called it. */
static bool is_from_callback(struct rw_thread *thread, unsigned entry, const void *return_address)
{
    enum rw_owner owner = rw_caller(thread, return_address).owner;
    if (owner == RW_OWNER_BINDING)
        return true;
    if (entry & 1)
        return false;
    if (owner == RW_OWNER_MPI)
        return rw_functions[thread->slot->function].shape != RW_FILE_IO;
    return owner == RW_OWNER_PROGRAM || owner == RW_OWNER_MPI4PY;
}

static void restore_slot(struct rw_slot *slot, const struct rw_slot *saved)
{
    __atomic_store_n(&slot->site, saved->site, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->function, saved->function, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->comm, saved->comm, __ATOMIC_RELAXED);
    for (uint32_t i = 0; i < saved->peer_count; i++)
        __atomic_store_n(&slot->peers[i], saved->peers[i], __ATOMIC_RELAXED);
    __atomic_store_n(&slot->peer_count, saved->peer_count, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->start, saved->start, __ATOMIC_RELEASE);
}

static __attribute__((noinline)) int intercept_nested(struct rw_thread *thread, unsigned entry,
                                                      rw_word *args, const void *return_address)
{
    if (!is_from_callback(thread, entry, return_address))
        return forward(entry, args);
    const void *outer_frame = thread->frame;
    struct rw_slot outer_slot = *thread->slot;
    uint64_t inner_ticks = thread->inner_ticks, start = rw_ticks();
    thread->frame = NULL;
    int result = rw_intercept(entry, args, return_address);
    thread->frame = outer_frame;
    thread->inner_ticks = inner_ticks + (rw_ticks() - start);
    restore_slot(thread->slot, &outer_slot);
    return result;
}

/* The trace can only be opened once MPI knows the rank, so this call is recorded afterwards. */
static __attribute__((noinline)) int intercept_first(unsigned entry, rw_word *args,
                                                     const void *return_address)
{
    static _Thread_local bool starting __attribute__((tls_model("initial-exec")));
    const struct rw_function *function = &rw_functions[entry / 2];
    if (starting || (function->shape != RW_INIT && function->shape != RW_SESSION_INIT) ||
        !rw_prepare_to_start())
        return forward(entry, args);
    starting = true;
    uint64_t start = rw_ticks();
    int result = forward(entry, args);
    uint64_t duration = rw_ticks() - start;
    starting = false;

    int program_errno = errno;
    struct rw_call call;
    if (result == 0 && rw_start(function->shape == RW_INIT ? NULL : (void *)args[3]) &&
        (call.thread = rw_this_thread ? rw_this_thread : rw_thread_enrol())) {
        const struct rw_handler *handler = &rw_handlers[RW_TIMED];
        begin(&call, handler, entry / 2, args, rw_call_site(call.thread, return_address));
        call.result = result;
        call.timing = (struct rw_timing){start, duration, duration};
        end(&call, handler);
    }
    errno = program_errno;
    return result;
}

/* A frame no deeper than the one on record shows that an error handler left that call by a
 * longjmp or an exception. */
int rw_intercept(unsigned entry, rw_word *args, const void *return_address) /* NOLINT */
{
    if (__builtin_expect(!rw_is_recording(), 0))
        return intercept_first(entry, args, return_address);
    struct rw_thread *thread = rw_this_thread;
    if (__builtin_expect(!thread, 0) && !(thread = rw_thread_enrol()))
        return forward(entry, args);
    if (__builtin_expect((uintptr_t)args < (uintptr_t)thread->frame, 0))
        return intercept_nested(thread, entry, args, return_address);
    return record(thread, entry, args, return_address);
}
