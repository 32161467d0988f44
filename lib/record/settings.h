/* The RANKWISE_ variables. */
#ifndef RW_RECORD_SETTINGS_H
#define RW_RECORD_SETTINGS_H

#include <stdint.h>

enum rw_write_mode { RW_WRITE_AUTO, RW_WRITE_MAPPED, RW_WRITE_BUFFERED };

struct rw_settings {
    const char *directory;
    uint64_t budget;
    uint32_t stack_depth;
    enum rw_write_mode write_mode;
};

/* A bad value keeps its default, with a warning: a typo should not cost a job its trace. */
struct rw_settings rw_read_settings(void);

#endif
