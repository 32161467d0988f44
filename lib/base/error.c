#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void rw_error_set(struct rw_error *error, const char *format, ...)
{
    struct rw_error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
