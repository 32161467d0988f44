/* The coding of a calls block: exact totals for each key, then the events in order. */
#ifndef RW_TRACE_CALLS_H
#define RW_TRACE_CALLS_H

#include "trace/bytes.h"
#include "trace/format.h"

/* An open block, with the clock that its ticks are measured in. */
struct rw_open_block {
    const struct rw_identity *identity;
    const struct rw_progress *progress;
    const struct rw_row *rows;
    const struct rw_event *events;
};

/* Appends to each section. A section is marked as failed when memory runs out. */
void rw_encode_calls(const struct rw_open_block *open, struct rw_buffer sections[RW_SECTIONS]);

struct rw_calls {
    uint32_t sequence;
    uint64_t last_ns;
    RW_ARRAY(struct rw_row) rows;
    RW_ARRAY(struct rw_event) events;
};

/* Each replaces what `calls` held, and returns false on data that no writer would produce.
 * Events need the block's totals to be decoded first. Analyzer only. */
bool rw_decode_totals(struct rw_cursor totals, int32_t world_size, struct rw_calls *calls);
bool rw_decode_events(struct rw_cursor sections[RW_SECTIONS], struct rw_calls *calls);

/* Saturates, since ticks and rate may come from a damaged file. */
static inline uint64_t rw_ticks_to_ns(uint64_t ticks, double ns_per_tick)
{
    double ns = (double)(int64_t)ticks * ns_per_tick + 0.5;
    return ns >= 0 && ns < 0x1p62 ? (uint64_t)(int64_t)ns : 0;
}

#endif
