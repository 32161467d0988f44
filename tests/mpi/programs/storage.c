/* Runs that need a lot of room for their trace, and end with an exit status of their own. */
#include "scenario.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

enum { OWN_STATUS = 7 };

static void brief(void)
{
    send_to_self(1);
}

/* Sizes that follow no pattern, so that no encoding can store a call in under a byte. */
static void incompressible(void)
{
    uint64_t state = 1;
    for (int i = 0; i < 600 * 1000; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int bytes = (int)(state >> 52);
        send_to_self(bytes);
        tally("bytes", bytes);
    }
}

static void disk_fills(void)
{
    static const char page[4096];
    CALL(MPI_Barrier, WORLD);
    int filler = open("disk/filler", O_WRONLY | O_CREAT | O_APPEND, 0600);
    EXPECT(filler >= 0);
    while (write(filler, page, sizeof page) > 0)
        continue;
    close(filler);
    incompressible();
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"brief", brief},
        {"incompressible", incompressible},
        {"disk_fills", disk_fills},
        {NULL, NULL},
    };
    play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
    /* A launcher that sees this status kills the second rank, so let that finish first. */
    if (world_rank == 1)
        close(creat("finished", 0600));
    while (world_size > 1 && access("finished", F_OK) != 0)
        usleep(10 * 1000);
    return world_rank == 0 ? OWN_STATUS : 0;
}
