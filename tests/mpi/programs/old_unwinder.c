/* Stands in for libunwind 1.2 and 1.3, whose backtrace has each address one byte too low. */
#include <execinfo.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum { MOST = 64 };

int unw_backtrace(void **addresses, int most)
{
    void *found[MOST];
    int total = backtrace(found, MOST), count = 0;
    /* A sanitizer may add a frame of its own before this one. */
    for (int i = 0; i < total && count < most; i++)
        if (count || found[i] == __builtin_return_address(0))
            addresses[count++] = (char *)found[i] - 1;
    return count;
}
