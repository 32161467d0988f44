/* A program that exports hwloc's names. They pass the MPI's calls on, and tally every caller. */
#include "scenario.h"

#include <dlfcn.h>

int hwloc_topology_init(void *topology);
int hwloc_topology_load(void *topology);

static int pass_on(const char *name, void *topology)
{
    int (*real)(void *);
    *(void **)&real = dlsym(RTLD_NEXT, name);
    tally("hwloc calls", 1);
    return real ? real(topology) : -1;
}

int hwloc_topology_init(void *topology)
{
    return pass_on(__func__, topology);
}

int hwloc_topology_load(void *topology)
{
    return pass_on(__func__, topology);
}

static void brief(void)
{
    send_to_self(1);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"brief", brief},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
