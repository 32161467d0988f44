/* Allocation for the analyzer, which has nothing useful left to do once memory runs out: these
 * end the process with status 2. The recorder must outlive any failure and does not link them. */
#ifndef RW_BASE_MEMORY_H
#define RW_BASE_MEMORY_H

#include <stddef.h>

_Noreturn void rw_out_of_memory(void);

static inline void *rw_need(void *allocation)
{
    if (!allocation)
        rw_out_of_memory();
    return allocation;
}

/* Zeroed, and never NULL even for no items. */
void *rw_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *rw_duplicate(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *rw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
