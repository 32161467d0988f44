#include "record/clock.h"

#include "record/cpu.h"

bool rw_clock_uses_counter;

struct instant {
    uint64_t ticks, ns;
};

static struct instant origin;

uint64_t rw_system_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* The tightest of a few tries, in case the thread is preempted between the two clocks. */
static struct instant read_both(void)
{
    struct instant best = {0};
    uint64_t best_span = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = rw_ticks();
        uint64_t ns = rw_system_ns(CLOCK_MONOTONIC_RAW);
        uint64_t span = rw_ticks() - before;
        if (span < best_span) {
            best = (struct instant){before + span / 2, ns};
            best_span = span;
        }
    }
    return best;
}

void rw_clock_start(struct rw_identity *identity)
{
    rw_clock_uses_counter = rw_cpu_counter_is_steady();
    origin = read_both();
    identity->start_unix_ns = rw_system_ns(CLOCK_REALTIME);
    identity->start_node_ns = origin.ns;
    identity->start_ticks = origin.ticks;
}

double rw_clock_ns_per_tick(void)
{
    struct instant now = read_both();
    if (!rw_clock_uses_counter || now.ticks <= origin.ticks)
        return 1;
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}
