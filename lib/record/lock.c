#include "record/lock.h"

#include <errno.h>
#include <time.h>

/* Waiting longer each time lets the holder make several calls while the cache lines are its own.
 * Past the longest wait it is writing a block or has lost its core, and we sleep. */
enum { FIRST_SPINS = 16, MOST_SPINS = 1024, SLEEP_NS = 20 * 1000 };

static void relax(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

void rw_lock_wait(struct rw_lock *lock)
{
    int program_errno = errno;
    unsigned spins = FIRST_SPINS;
    do {
        if (spins > MOST_SPINS) {
            nanosleep(&(struct timespec){.tv_nsec = SLEEP_NS}, NULL);
            continue;
        }
        for (unsigned i = 0; i < spins; i++)
            relax();
        spins *= 2;
    } while (!rw_try_lock(lock));
    errno = program_errno;
}
