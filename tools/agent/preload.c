#include "agent/preload.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* GCC's AddressSanitizer refuses to start behind any preloaded library. */
static void allow_address_sanitizer(void)
{
    const char *users = getenv("ASAN_OPTIONS");
    char *options;
    if ((!users || !strstr(users, "verify_asan_link_order")) &&
        asprintf(&options, "verify_asan_link_order=0:%s", users ? users : "") >= 0) {
        setenv("ASAN_OPTIONS", options, 1);
        free(options);
    }
}

void rw_preload(const char *library)
{
    allow_address_sanitizer();
    const char *others = getenv("LD_PRELOAD");
    char *list;
    if (!others || !*others) {
        setenv("LD_PRELOAD", library, 1);
    } else if (!strstr(others, basename(library)) &&
               asprintf(&list, "%s:%s", others, library) >= 0) {
        setenv("LD_PRELOAD", list, 1);
        free(list);
    }
}

int rw_exec_failure_status(int cause)
{
    return cause == ENOENT ? 127 : 126;
}
