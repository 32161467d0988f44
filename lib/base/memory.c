#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void rw_out_of_memory(void)
{
    fputs("rankwise: out of memory\n", stderr);
    _exit(2);
}

void *rw_allocate(size_t count, size_t size)
{
    return rw_need(calloc(count ? count : 1, size));
}

void *rw_duplicate(const void *items, size_t count, size_t size)
{
    void *copy = rw_allocate(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *rw_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        rw_out_of_memory();
    return text;
}
