/* The recorded launch line with one thing changed, as the fix of a finding. Where none was
 * recorded, one is made up from the ranks' commands. */
#ifndef RW_ANALYSIS_RELAUNCH_H
#define RW_ANALYSIS_RELAUNCH_H

#include "mapping/launcher.h"

struct rw_change {
    /* With `ranks_per_node` 0 the line keeps its own placement and binding. */
    enum rw_policy policy; /* block or round-robin */
    int32_t ranks_per_node;
    bool new_loads;               /* the hosts get other numbers of ranks than they had */
    int32_t cores, cpus_per_core; /* to bind each rank to; 0 leaves that to the launcher */
    const char *variable, *value; /* for every rank, or NULL */
    const char *options;          /* for the launcher, between spaces, or NULL */
};

/* The caller frees the words. Empty if the launcher cannot be told so on its line. */
rw_words rw_relaunch(const struct rw_profile *profile, const struct rw_change *change);

#endif
