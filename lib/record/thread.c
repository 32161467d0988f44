#include "record/thread.h"

#include "record/recorder.h"

#include <pthread.h>
#include <stdlib.h>

_Thread_local struct rw_thread *rw_this_thread;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static RW_ARRAY(bool) taken;
static pthread_key_t departure;
static bool has_departure;

static void leave(void *state)
{
    struct rw_thread *thread = state;
    if (rw_is_recording()) {
        __atomic_store_n(&thread->slot->start, 0, __ATOMIC_RELAXED);
        rw_comm_release(thread->recent_comm.comm);
    }
    pthread_mutex_lock(&mutex);
    taken.items[thread->number] = false;
    pthread_mutex_unlock(&mutex);
    rw_map_free(&thread->callers);
    rw_map_free(&thread->frame_sizes);
    free(thread);
    rw_this_thread = NULL;
}

static bool take_number(struct rw_thread *thread)
{
    pthread_mutex_lock(&mutex);
    /* Some programs call from several threads without having asked MPI for that. */
    if (taken.count)
        rw_expect_threads();
    else
        has_departure = pthread_key_create(&departure, leave) == 0;
    size_t number = 0;
    while (number < taken.count && taken.items[number])
        number++;
    bool found = number <= UINT16_MAX && (number < taken.count || RW_RESERVE(&taken, 1));
    if (found) {
        taken.items[number] = true;
        taken.count = RW_MAX(taken.count, number + 1);
    }
    thread->number = (uint16_t)number;
    pthread_mutex_unlock(&mutex);
    return found;
}

struct rw_thread *rw_thread_enrol(void)
{
    struct rw_thread *thread = calloc(1, sizeof *thread);
    if (!thread || !take_number(thread)) {
        free(thread);
        rw_stop(RW_NO_MEMORY);
        return NULL;
    }
    thread->slot = thread->number < RW_SLOTS
                       ? &rw_recorder.writer.store.header->slots[thread->number]
                       : &thread->spare;
    if (has_departure)
        pthread_setspecific(departure, thread);
    return rw_this_thread = thread;
}
