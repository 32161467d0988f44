#include "trace/members.h"

#include "base/map.h"

#include <stdlib.h>

static bool add_run(struct rw_members *members, int32_t count, int32_t first, int32_t stride)
{
    struct rw_run *run = RW_TRY_PUSH(&members->runs);
    if (!run)
        return false;
    *run = (struct rw_run){members->size, count, first, stride};
    members->size += count;
    return true;
}

bool rw_members_add(struct rw_members *members, int32_t world_rank)
{
    if (members->runs.count) {
        struct rw_run *last = &members->runs.items[members->runs.count - 1];
        if (last->count == 1 && last->first >= 0 && world_rank >= 0)
            last->stride = world_rank - last->first;
        if (last->first + last->count * last->stride == world_rank &&
            (last->first < 0) == (world_rank < 0)) {
            last->count++;
            members->size++;
            return true;
        }
    }
    return add_run(members, 1, world_rank, 0);
}

bool rw_members_add_world(struct rw_members *members, int32_t world_size)
{
    return add_run(members, world_size, 0, world_size > 1);
}

bool rw_members_copy(struct rw_members *copy, const struct rw_members *members)
{
    RW_EACH (run, &members->runs)
        if (!add_run(copy, run->count, run->first, run->stride))
            return false;
    return true;
}

void rw_members_free(struct rw_members *members)
{
    free(members->runs.items);
    *members = (struct rw_members){0};
}

int32_t rw_members_find(const struct rw_members *members, int32_t world_rank)
{
    RW_EACH (run, &members->runs) {
        int32_t step = run->stride ? (world_rank - run->first) / run->stride : 0;
        if (step >= 0 && step < run->count && run->first + step * run->stride == world_rank)
            return run->index + step;
    }
    return -1;
}

uint64_t rw_members_hash(uint64_t hash, const struct rw_members *members)
{
    return rw_hash_bytes(hash, members->runs.items, members->runs.count * sizeof(struct rw_run));
}

void rw_put_members(struct rw_buffer *buffer, const struct rw_members *members)
{
    rw_put_number(buffer, members->runs.count);
    RW_EACH (run, &members->runs) {
        rw_put_number(buffer, (uint64_t)run->count);
        rw_put_signed(buffer, run->first);
        rw_put_signed(buffer, run->stride);
    }
}

void rw_get_members(struct rw_cursor *cursor, int32_t world_size, struct rw_members *members)
{
    for (uint32_t left = rw_get_bounded(cursor, RW_MAX_RANKS); left && !cursor->failed; left--) {
        int32_t count = (int32_t)rw_get_bounded(cursor, (uint64_t)(RW_MAX_RANKS - members->size));
        int32_t first = rw_get_signed(cursor, RW_PEER_OUTSIDE, world_size - 1);
        int32_t stride = rw_get_signed(cursor, -world_size, world_size);
        int64_t last = first + (int64_t)(count - 1) * stride;
        bool outside = first == RW_PEER_OUTSIDE && !stride;
        bool inside = first >= 0 && last >= 0 && last < world_size && (stride || count == 1);
        if (!count || !(outside || inside) || !add_run(members, count, first, stride))
            cursor->failed = true;
    }
}
