#include "analysis/patterns.h"

#include <stdlib.h>

const char *const rw_pattern_names[] = {"stride", "alltoall", "irregular"};

/* A stride has at least half the ranks sending, and this fraction of the exact flows' bytes. */
enum { LEAST_SHARE_DIVISOR = 100, SMALLEST_ALLTOALL = 4, ALLTOALL_UNEVENNESS = 4 };

struct offset {
    uint64_t bytes;
    int32_t senders, last_sender; /* the latter counted from 1 */
    size_t part;                  /* counted from 1, or 0 if it is no stride */
};

static uint32_t main_site(const struct rw_profile *profile, const struct rw_traffic *part)
{
    uint64_t *bytes = rw_allocate(profile->sites.count, sizeof *bytes);
    RW_EACH (flow, &part->flows)
        bytes[flow->site] += flow->bytes + 1;
    RW_EACH (spread, &part->spreads)
        bytes[spread->site] += spread->bytes + 1;
    uint32_t best = 0;
    for (uint32_t site = 1; site < profile->sites.count; site++)
        best = bytes[site] > bytes[best] ? site : best;
    free(bytes);
    return best;
}

struct search {
    const struct rw_profile *profile;
    const struct rw_machine *machine;
    rw_pattern_list found;
};

/* Frees the part. */
static void add(struct search *search, struct rw_pattern pattern, struct rw_traffic *part)
{
    pattern.site = main_site(search->profile, part);
    pattern.cost = rw_cost_of(part, search->machine, search->machine->node_of);
    if (pattern.cost.bytes)
        *RW_PUSH(&search->found) = pattern;
    rw_traffic_part_free(part);
}

/* The rows of a grid run the same all-to-all side by side, so groups of one size are one pattern.
 */
static void find_collective_alltoalls(struct search *search)
{
    const struct rw_traffic *traffic = &search->profile->traffic;
    struct rw_intern sizes = {0};
    RW_ARRAY(struct rw_traffic) parts = {0};
    RW_EACH (spread, &traffic->spreads) {
        int32_t size = traffic->groups.items[spread->group].size;
        if (spread->modelled || size < 2)
            continue;
        size_t number = rw_intern(&sizes, &size, sizeof size);
        if (number >= parts.count)
            *RW_PUSH(&parts) = rw_traffic_part(traffic);
        *RW_PUSH(&parts.items[number].spreads) = *spread;
    }
    RW_EACH (part, &parts) {
        int32_t size = traffic->groups.items[part->spreads.items[0].group].size;
        add(search, (struct rw_pattern){RW_PATTERN_ALLTOALL, .group_size = size}, part);
    }
    free(parts.items);
    rw_intern_free(&sizes);
}

static int32_t offset_of(const struct rw_flow *flow, int32_t ranks)
{
    return (flow->destination - flow->source + ranks) % ranks;
}

static bool is_common(const struct offset *offset, int32_t ranks)
{
    return 2 * offset->senders >= ranks;
}

static bool is_alltoall(const struct offset *offsets, int32_t ranks)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (int32_t stride = 1; stride < ranks; stride++) {
        least = offsets[stride].senders == ranks ? RW_MIN(least, offsets[stride].bytes) : 0;
        most = RW_MAX(most, offsets[stride].bytes);
    }
    return ranks >= SMALLEST_ALLTOALL && least && most / ALLTOALL_UNEVENNESS <= least;
}

static void find_in_flows(struct search *search)
{
    const struct rw_traffic *traffic = &search->profile->traffic;
    int32_t ranks = traffic->ranks;
    struct offset *offsets = rw_allocate((size_t)ranks, sizeof *offsets);
    uint64_t total = 0;
    RW_EACH (flow, &traffic->flows) {
        struct offset *offset = &offsets[offset_of(flow, ranks)];
        if (flow->modelled || offset == offsets)
            continue;
        offset->senders += offset->last_sender != flow->source + 1;
        offset->last_sender = flow->source + 1;
        offset->bytes += flow->bytes;
        total += flow->bytes;
    }

    bool alltoall = is_alltoall(offsets, ranks);
    struct rw_traffic parts[LEAST_SHARE_DIVISOR + 1] = {rw_traffic_part(traffic)};
    size_t count = 1;
    for (int32_t stride = 1; stride < ranks && !alltoall && count < RW_LENGTH(parts); stride++) {
        if (is_common(&offsets[stride], ranks) &&
            offsets[stride].bytes > total / LEAST_SHARE_DIVISOR) {
            offsets[stride].part = count;
            parts[count++] = rw_traffic_part(traffic);
        }
    }
    RW_EACH (flow, &traffic->flows)
        if (!flow->modelled && flow->source != flow->destination)
            *RW_PUSH(&parts[offsets[offset_of(flow, ranks)].part].flows) = *flow;
    for (int32_t stride = 1; stride < ranks; stride++)
        if (offsets[stride].part)
            add(search, (struct rw_pattern){RW_PATTERN_STRIDE, .stride = stride},
                &parts[offsets[stride].part]);
    add(search,
        alltoall ? (struct rw_pattern){RW_PATTERN_ALLTOALL, .group_size = ranks}
                 : (struct rw_pattern){.kind = RW_PATTERN_IRREGULAR},
        &parts[0]);
    free(offsets);
}

static int by_bytes(const void *left, const void *right)
{
    const struct rw_pattern *a = left, *b = right;
    int order = RW_ORDER(b->cost.bytes, a->cost.bytes);
    order = order ? order : RW_ORDER(a->stride, b->stride);
    return order ? order : RW_ORDER(a->group_size, b->group_size);
}

rw_pattern_list rw_find_patterns(const struct rw_profile *profile, const struct rw_machine *machine)
{
    struct search search = {profile, .machine = machine};
    find_collective_alltoalls(&search);
    find_in_flows(&search);
    RW_SORT(&search.found, by_bytes);
    return search.found;
}
