/* Finds the shapes in a job's traffic, and what each costs by itself. */
#ifndef RW_ANALYSIS_PATTERNS_H
#define RW_ANALYSIS_PATTERNS_H

#include "network/cost.h"

enum rw_pattern_kind { RW_PATTERN_STRIDE, RW_PATTERN_ALLTOALL, RW_PATTERN_IRREGULAR };

extern const char *const rw_pattern_names[RW_PATTERN_IRREGULAR + 1];

struct rw_pattern {
    enum rw_pattern_kind kind;
    int32_t stride;     /* rank i sends to (i + stride) mod ranks; from 1 to ranks - 1 */
    int32_t group_size; /* of an all-to-all */
    uint32_t site;      /* the one that sent most of it */
    struct rw_cost cost;
};

typedef RW_ARRAY(struct rw_pattern) rw_pattern_list;

/* Over the exact traffic only, most bytes first. The caller frees the items. */
rw_pattern_list rw_find_patterns(const struct rw_profile *profile,
                                 const struct rw_machine *machine);

#endif
