/* Stands in for libunwind 1.2 and 1.3, whose backtrace has each address one byte too low. */
#include <execinfo.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum { MOST = 64 };

int unw_backtrace(void **addresses, int most)
{
    void *found[1 + MOST];
    int count = backtrace(found, 1 + (most < MOST ? most : MOST)) - 1;
    for (int i = 0; i < count; i++)
        addresses[i] = (char *)found[1 + i] - 1;
    return count;
}
