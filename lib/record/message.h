/* Puts calls and their messages into the trace. */
#ifndef RW_RECORD_MESSAGE_H
#define RW_RECORD_MESSAGE_H

#include "record/recorder.h"
#include "record/thread.h"
#include "trace/functions.h"

/* The call that a message is counted under: the one that described it. */
struct rw_origin {
    uint64_t site;
    uint32_t comm;
    uint16_t function;
};

struct rw_message {
    uint8_t role;
    uint8_t size_class;
    int32_t peer, tag;
    uint64_t bytes;
    uint64_t extra; /* for a receive, what rw_emit returned for its post */
};

struct rw_timing {
    uint64_t start, duration, own_time;
};

static inline struct rw_message rw_message(enum rw_role role, int32_t peer, int32_t tag,
                                           uint64_t bytes, uint64_t extra)
{
    return (struct rw_message){(uint8_t)role, rw_size_class(bytes), peer, tag, bytes, extra};
}

/* Records a call, or without a timing a further part of the thread's last one.
 * Returns 0 while paused, and otherwise one more than the receives posted so far. */
uint64_t rw_emit(const struct rw_origin *origin, const struct rw_message *message,
                 const struct rw_timing *timing);

#endif
