/* The Wait and Test family: which requests completed, and what each of them received. */
#include "record/handlers.h"

#include <stdlib.h>

enum extent { ONE, ANY, ALL, SOME };

static const struct form {
    enum extent extent;
    bool polls;
} forms[RW_SHAPE_COUNT] = {
    [RW_WAIT] = {ONE, false},      [RW_TEST] = {ONE, true},      [RW_WAITANY] = {ANY, false},
    [RW_TESTANY] = {ANY, true},    [RW_WAITALL] = {ALL, false},  [RW_TESTALL] = {ALL, true},
    [RW_WAITSOME] = {SOME, false}, [RW_TESTSOME] = {SOME, true},
};

/* Every form but the single one starts with the count, the requests, and any index or indices. */
enum { COUNT = 1, REQUESTS = 2, INDEX = 3, INDICES = 4 };

static const void *requests_of(const struct rw_call *call, struct form form)
{
    return rw_pointer_arg(call, form.extent == ONE ? 1 : REQUESTS);
}

/* The call itself is put down to its first request's peer. */
static void note_peers(struct rw_call *call, int count)
{
    pthread_mutex_t *tables = rw_lock_tables();
    for (int i = 0; i < count; i++) {
        const struct rw_request *request =
            rw_request_find(rw_handle_at(call->handles, (size_t)i), UINT64_MAX);
        if (!request || !request->active)
            continue;
        if (call->origin.comm == RW_NO_COMM) {
            call->origin.comm = request->origin.comm;
            call->peer = request->message.peer;
        }
        rw_call_awaits(call, request->message.peer);
    }
    rw_unlock(tables);
}

void rw_before_completion(struct rw_call *call)
{
    struct form form = forms[call->function->shape];
    const void *requests = requests_of(call, form);
    int count = form.extent == ONE ? 1 : rw_int_arg(call, COUNT);
    call->request_count = 0;
    call->heap = NULL;
    if (!requests || count <= 0)
        return;

    void *statuses = call->few_statuses;
    call->handles = call->few_handles;
    if (count > RW_FEW_REQUESTS) {
        call->handles = call->heap =
            malloc((size_t)count * (sizeof(rw_word) + RW_MAX_STATUS_BYTES));
        if (!call->heap) {
            rw_stop(RW_NO_MEMORY);
            return;
        }
        statuses = (rw_word *)call->heap + count;
    }
    if (count == 1)
        call->few_handles[0] = rw_handle_at(requests, 0);
    else
        memcpy(call->handles, requests, (size_t)count * rw_mpi.abi.handle_bytes);
    call->request_count = count;
    call->mark = rw_requests_mark();
    if (call->args[call->function->arity] == rw_mpi.abi.status_ignore)
        call->args[call->function->arity] = (rw_word)statuses;
    /* Polls, and waits for only some requests, are repeated on the same long list. */
    note_peers(call, form.polls ? 1 : form.extent == ALL ? count : RW_MIN(count, RW_FEW_REQUESTS));
}

static void report(const struct rw_request *request, const void *status_fields)
{
    struct rw_message message = request->message;
    if (message.role == RW_ROLE_COLLECTIVE) {
        rw_emit(&request->origin, &(struct rw_message){RW_ROLE_DONE, .peer = message.peer}, NULL);
        return;
    }
    if (message.role == RW_ROLE_NONE)
        return;
    struct rw_status status = rw_read_status(status_fields);
    if (message.role == RW_ROLE_SEND) {
        message.role = RW_ROLE_CANCELLED;
        if (status.cancelled && request->post)
            rw_emit(&request->origin, &message, NULL);
        return;
    }
    if (!request->sized && status.cancelled)
        return;
    if (!request->sized) {
        message.tag = status.tag;
        message.bytes = status.bytes;
    }
    if (request->comm)
        message.peer = rw_comm_peer(request->comm, status.source);
    message = rw_message(RW_ROLE_RECEIVE, message.peer, message.tag, message.bytes, request->post);
    rw_emit(&request->origin, &message, NULL);
}

/* A request that failed has no status. */
static void settle(const struct rw_call *call, int index, const void *status)
{
    rw_word handle = rw_handle_at(call->handles, (size_t)index);
    pthread_mutex_t *tables = rw_lock_tables();
    struct rw_request *tracked = rw_request_find(handle, call->mark);
    if (!tracked) {
        rw_unlock(tables);
        return;
    }
    struct rw_request request;
    bool stays = status && (tracked->persistent || call->function->form & RW_PEEKING);
    if (stays) {
        request = *tracked;
        tracked->active = false;
    } else {
        rw_request_take(handle, call->mark, &request);
    }
    rw_unlock(tables);
    if (request.active && status)
        report(&request, status);
    if (!stays)
        rw_request_release(&request);
}

static bool found_nothing(const struct rw_call *call, struct form form)
{
    if (!form.polls)
        return false;
    unsigned flag = form.extent == SOME ? INDEX : call->function->arity - 1U;
    return *(const int *)rw_pointer_arg(call, flag) == 0;
}

static void settle_completed(const struct rw_call *call, struct form form)
{
    const int *indices = form.extent == ANY    ? rw_pointer_arg(call, INDEX)
                         : form.extent == SOME ? rw_pointer_arg(call, INDICES)
                                               : NULL;
    int count = form.extent == SOME  ? *(const int *)rw_pointer_arg(call, INDEX)
                : form.extent == ALL ? call->request_count
                                     : 1;
    const char *status = rw_last_arg(call);
    for (int i = 0; i < count; i++, status += rw_mpi.abi.status_bytes) {
        int index = indices ? indices[i] : i;
        if (index >= 0 && index < call->request_count &&
            (!call->result || !rw_abi_status(&rw_mpi.abi, (const void *)status).error))
            settle(call, index, status);
    }
}

static void settle_after_failure(const struct rw_call *call, struct form form)
{
    int error_class = 0;
    if ((form.extent == ALL || form.extent == SOME) &&
        rw_mpi.Error_class(call->result, &error_class) == 0 &&
        error_class == rw_mpi.abi.err_in_status)
        settle_completed(call, form);
    for (int i = 0; i < call->request_count; i++)
        if (rw_handle_at(requests_of(call, form), (size_t)i) !=
            rw_handle_at(call->handles, (size_t)i))
            settle(call, i, NULL);
}

void rw_after_completion(struct rw_call *call)
{
    struct form form = forms[call->function->shape];
    if (!call->request_count)
        return;
    if (call->result == 0 && found_nothing(call, form)) {
        rw_call_emit(call, &(struct rw_message){RW_ROLE_POLL, .peer = call->peer});
    } else {
        rw_call_emit_bare(call);
        (call->result ? settle_after_failure : settle_completed)(call, form);
    }
    if (call->heap)
        free(call->heap);
}

void rw_before_request_free(struct rw_call *call)
{
    const void *handle = rw_pointer_arg(call, 1);
    struct rw_request request;
    pthread_mutex_t *tables = rw_lock_tables();
    bool found = handle && rw_request_take(rw_handle_at(handle, 0), UINT64_MAX, &request);
    rw_unlock(tables);
    if (found)
        rw_request_release(&request);
}
