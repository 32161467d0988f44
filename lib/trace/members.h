/* The world ranks of a communicator's members, kept as arithmetic runs, so that rows, columns
 * and duplicates of a large world take a few bytes each. */
#ifndef RW_TRACE_MEMBERS_H
#define RW_TRACE_MEMBERS_H

#include "base/speed.h"
#include "trace/bytes.h"
#include "trace/format.h"

struct rw_run {
    int32_t index; /* of its first member in the communicator */
    int32_t count;
    int32_t first; /* a world rank, or RW_PEER_OUTSIDE with a stride of 0 */
    int32_t stride;
};

struct rw_members {
    RW_ARRAY(struct rw_run) runs;
    int32_t size;
};

/* These three return false without memory. */
bool rw_members_add(struct rw_members *members, int32_t world_rank);
bool rw_members_add_world(struct rw_members *members, int32_t world_size);
bool rw_members_copy(struct rw_members *copy, const struct rw_members *members);
void rw_members_free(struct rw_members *members);

/* The world rank of a member, or RW_PEER_NONE when there is no such member. */
RW_INLINE int32_t rw_members_at(const struct rw_members *members, int32_t index)
{
    if (index < 0 || index >= members->size)
        return RW_PEER_NONE;
    const struct rw_run *run = members->runs.items;
    for (size_t left = members->runs.count; left > 1; left -= left / 2)
        if (run[left / 2].index <= index)
            run += left / 2;
    return run->first + (index - run->index) * run->stride;
}

/* The index of a world rank, or -1. */
int32_t rw_members_find(const struct rw_members *members, int32_t world_rank);
uint64_t rw_members_hash(uint64_t hash, const struct rw_members *members);

void rw_put_members(struct rw_buffer *buffer, const struct rw_members *members);
/* Fails the cursor on a member outside 0..world_size-1. */
void rw_get_members(struct rw_cursor *cursor, int32_t world_size, struct rw_members *members);

#endif
