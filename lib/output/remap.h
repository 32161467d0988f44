/* The answer of `rankwise remap`, in each of its formats. */
#ifndef RW_OUTPUT_REMAP_H
#define RW_OUTPUT_REMAP_H

#include "mapping/launcher.h"
#include "mapping/mapper.h"

struct rw_advice {
    const struct rw_profile *profile;
    const struct rw_machine *machine;
    struct rw_plan plan;
    struct rw_seat *seats;
    const struct rw_launcher *launcher; /* these three only if the plan improves */
    const char *path;
    struct rw_launch launch;
};

void rw_print_remap_text(FILE *out, const struct rw_advice *advice);
void rw_print_remap_json(FILE *out, const struct rw_advice *advice);

#endif
