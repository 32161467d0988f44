/* Disjoint sets of the numbers from 0, each named by its lowest member. Analyzer only. */
#ifndef RW_BASE_SETS_H
#define RW_BASE_SETS_H

#include "base/memory.h"

#include <stdint.h>

/* Each number by itself. The caller frees it. */
static inline int32_t *rw_sets_make(int32_t count)
{
    int32_t *parents = rw_allocate((size_t)count, sizeof *parents);
    for (int32_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static inline int32_t rw_set_of(int32_t *parents, int32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Returns the joined set. */
static inline int32_t rw_sets_join(int32_t *parents, int32_t a, int32_t b)
{
    a = rw_set_of(parents, a);
    b = rw_set_of(parents, b);
    return parents[a] = parents[b] = a < b ? a : b;
}

#endif
