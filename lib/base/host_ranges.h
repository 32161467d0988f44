/* Slurm's way to write many hosts: "tux[0-3,12],rack[1-2]n[01-16],login". Analyzer only. */
#ifndef RW_BASE_HOST_RANGES_H
#define RW_BASE_HOST_RANGES_H

#include "base/error.h"

enum { RW_MOST_HOSTS = 1 << 20, RW_LONGEST_HOST = 255 };

/* The name lasts only for the call. Returns 0, or -1 with an error. */
typedef int rw_host_visitor(void *context, const char *host, struct rw_error *error);

/* Visits each name in order, repeats too. Commas or white space part the entries. A list that is
 * malformed or has over RW_MOST_HOSTS names is refused before any visit. */
int rw_expand_hosts(const char *list, rw_host_visitor *visit, void *context,
                    struct rw_error *error);

#endif
