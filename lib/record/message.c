#include "record/message.h"

uint64_t rw_emit(const struct rw_origin *origin, const struct rw_message *message,
                 const struct rw_timing *timing)
{
    if (__atomic_load_n(&rw_recorder.paused, __ATOMIC_RELAXED) &&
        origin->function != RW_MPI_Pcontrol)
        return 0;
    struct rw_record record = {
        .key = {origin->site, origin->comm, message->peer, origin->function, rw_this_thread->number,
                message->role, message->size_class, timing != NULL},
        .tag = message->tag,
        .bytes = message->bytes,
        .extra = message->extra,
    };
    if (timing) {
        record.start = timing->start;
        record.duration = timing->duration;
        record.own_time = timing->own_time;
    }
    pthread_mutex_t *held = rw_lock_writer();
    rw_recorder.posts += message->role == RW_ROLE_POST;
    uint64_t posts = rw_recorder.posts + 1;
    if (message->role == RW_ROLE_RECEIVE && message->extra)
        record.extra = posts - message->extra + 1;
    if (rw_is_recording() && rw_writer_add(&rw_recorder.writer, &record))
        rw_write_failed();
    rw_unlock(held);
    return posts;
}
