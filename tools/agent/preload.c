#include "agent/preload.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rw_preload(const char *library)
{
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
