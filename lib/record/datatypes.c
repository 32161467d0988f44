#include "record/datatypes.h"

#include "record/thread.h"

struct sized_type {
    rw_word handle;
    uint64_t size;
};

static uint64_t current_call(const struct rw_thread *thread)
{
    return __atomic_load_n(&thread->slot->start, __ATOMIC_ACQUIRE);
}

/* The lock keeps the type alive while MPI is asked. No MPI takes a lock of its own to answer. */
uint64_t rw_type_size_among_threads(rw_word type)
{
    struct rw_freed_types *freed = &rw_this_thread->freed_types;
    struct rw_lock *held = rw_lock_always(&freed->lock);
    uint64_t left = freed->during == current_call(rw_this_thread)
                        ? rw_map_get(&freed->sizes, rw_handle(type))
                        : 0;
    uint64_t size = left ? left - 1 : rw_ask_type_size(type);
    rw_unlock(held);
    return size;
}

/* A handle that is freed again belongs to a newer type than the call's. */
static void leave_size(struct rw_thread *thread, void *context)
{
    const struct sized_type *type = context;
    uint64_t call = current_call(thread);
    if (!call || thread == rw_this_thread)
        return;
    struct rw_freed_types *freed = &thread->freed_types;
    struct rw_lock *held = rw_lock_always(&freed->lock);
    if (freed->during != call)
        rw_map_clear(&freed->sizes);
    freed->during = call;
    if (!rw_map_get(&freed->sizes, type->handle))
        rw_map_put(&freed->sizes, type->handle, type->size + 1);
    rw_unlock(held);
}

void rw_before_type_free(const void *handle)
{
    if (!rw_is_recording() || !rw_has_threads() || !handle)
        return;
    rw_word type = rw_handle_at(handle, 0);
    if (type && type != rw_mpi.abi.type_null.value)
        rw_each_thread(leave_size, &(struct sized_type){type, rw_ask_type_size(type)});
}
