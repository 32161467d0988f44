/* Finds a host among others, although schedulers, files and gethostname spell it differently. The
 * same spelling wins, then the same name in another case, then the same name before the domain.
 * Analyzer only. */
#ifndef RW_BASE_HOST_NAMES_H
#define RW_BASE_HOST_NAMES_H

#include "base/error.h"
#include "base/intern.h"

enum { RW_NO_HOST = -1 };

struct rw_host_index {
    const struct rw_intern *hosts;
    struct rw_map spellings;
};

/* The hosts must outlast the index. */
struct rw_host_index rw_index_hosts(const struct rw_intern *hosts);
void rw_host_index_free(struct rw_host_index *index);
/* Gives the host's number, or RW_NO_HOST. Fails if several match equally well. */
int rw_find_host(const struct rw_host_index *index, const char *name, int32_t *number,
                 struct rw_error *error);

/* Finds each name, which may be NULL. A host goes only to the name that matches it best, so this
 * also fails if two do equally well. */
int rw_match_hosts(const struct rw_intern *hosts, const char *const *names, int32_t count,
                   int32_t *numbers, struct rw_error *error);

#endif
