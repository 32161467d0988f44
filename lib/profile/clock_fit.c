/* Each mark that arrives too early moves its two nodes apart, by just enough. That is projection
 * onto convex sets, which converges whenever there is an answer. The simplest corrections are tried
 * first: offsets, then straight lines for drift, then bends. */
#include "profile/clock_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct stage {
    int segments, rounds;
    bool level;
} stages[] = {{1, 30, true}, {1, 100, false}, {RW_CLOCK_SEGMENTS, 100, false}};

struct reading {
    struct rw_node_clock *node;
    struct rw_clock_place place;
    double time;
};

static int by_id_with_arrivals_last(const void *first, const void *second)
{
    const struct rw_clock_mark *a = first, *b = second;
    return a->id != b->id             ? RW_ORDER(a->id, b->id)
           : a->arrived != b->arrived ? a->arrived - b->arrived
                                      : RW_ORDER(a->rank, b->rank);
}

static struct reading read_mark(const struct rw_clocks *clocks, const struct rw_clock_mark *mark,
                                const struct stage *stage)
{
    struct rw_node_clock *node = &clocks->nodes.items[clocks->ranks[mark->rank].node];
    double time = clocks->ranks[mark->rank].start + (double)mark->time;
    struct rw_clock_place place = stage->level ? (struct rw_clock_place){0, 0.5}
                                               : rw_clock_place(node, time, stage->segments);
    return (struct reading){node, place,
                            node->start + time * node->rate + rw_clock_correction(node, place)};
}

static void move(struct reading *reading, double by)
{
    double after = reading->place.share, before = 1 - after;
    double scale = by / (before * before + after * after);
    reading->node->corrections[reading->place.before] += scale * before;
    reading->node->corrections[reading->place.before + 1] += scale * after;
    reading->time += by;
}

/* Returns the most that anything arrived early, beyond the rounding of events' times. */
static double sweep(const struct rw_clocks *clocks, const rw_clock_mark_list *marks,
                    const struct stage *stage, bool corrects)
{
    double worst = 0;
    struct reading left = {0}; /* the latest, under the id in hand */
    bool has_left = false;
    RW_EACH (mark, marks) {
        has_left = has_left && mark->id == mark[-1].id;
        struct reading reading = read_mark(clocks, mark, stage);
        if (!mark->arrived && (!has_left || reading.time > left.time)) {
            left = reading;
            has_left = true;
        }
        double early = mark->arrived ? left.time - reading.time : 0;
        if (!has_left || early <= RW_EVENT_NANOSECONDS || left.node == reading.node)
            continue;
        worst = fmax(worst, early);
        if (corrects) {
            move(&left, -early / 2);
            move(&reading, early / 2);
        }
    }
    return worst;
}

static void divide_into_segments(struct rw_clocks *clocks)
{
    for (size_t number = 0; number < clocks->nodes.count; number++) {
        struct rw_node_clock *node = &clocks->nodes.items[number];
        double first = node->corrections[0], last = node->corrections[1];
        for (int i = 0; i <= RW_CLOCK_SEGMENTS; i++)
            node->corrections[i] = first + (last - first) * i / RW_CLOCK_SEGMENTS;
    }
}

static double largest_shift(const struct rw_clocks *clocks)
{
    double shift = 0;
    RW_EACH (node, &clocks->nodes)
        for (int i = 0; i <= RW_CLOCK_SEGMENTS; i++)
            shift = fmax(shift, fabs(node->corrections[i] - clocks->nodes.items->corrections[i]));
    return shift;
}

void rw_fit_clocks(struct rw_clocks *clocks, rw_clock_mark_list *marks)
{
    const struct stage *last = &stages[RW_LENGTH(stages) - 1];
    RW_SORT(marks, by_id_with_arrivals_last);
    double uncorrected = sweep(clocks, marks, last, false), early = uncorrected;
    for (const struct stage *stage = stages; stage <= last; stage++) {
        if (stage == last)
            divide_into_segments(clocks);
        for (int round = 0; early > 0 && round < stage->rounds; round++)
            early = sweep(clocks, marks, stage, true);
    }
    early = early > 0 ? sweep(clocks, marks, last, false) : 0;
    /* Marks that contradict each other come from messages that were paired wrongly. */
    if (early > uncorrected)
        RW_EACH (node, &clocks->nodes)
            memset(node->corrections, 0, sizeof node->corrections);
    clocks->residue_ns = (uint64_t)fmin(fmin(early, uncorrected), 0x1p62);
    clocks->shift_ns = (uint64_t)fmin(largest_shift(clocks), 0x1p62);
}
