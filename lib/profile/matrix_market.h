/* A Matrix Market file as a source: bytes from row to column, and nothing about time or place. */
#ifndef RW_PROFILE_MATRIX_MARKET_H
#define RW_PROFILE_MATRIX_MARKET_H

#include "profile/profile.h"

/* Whether a file's first line announces one. */
bool rw_is_matrix_market(const char *first_line);
/* All ranks are on one node without a name. Each entry is one point-to-point message. */
int rw_read_matrix_market(const char *path, struct rw_profile *profile, struct rw_error *error);

/* Whether the source had only traffic: no hosts, times or counts of messages. */
static inline bool rw_is_bare_traffic(const struct rw_profile *profile)
{
    return !profile->start_unix_ns;
}

#endif
