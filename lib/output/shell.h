/* Command lines that a POSIX shell reads back as the same words. */
#ifndef RW_OUTPUT_SHELL_H
#define RW_OUTPUT_SHELL_H

#include <stddef.h>

/* The caller frees it. */
char *rw_shell_line(const char *const *words, size_t count);

#endif
