/* A library whose constructor waits for a thread that calls MPI, and the program that loads it.
 * The loader's lock is held all that time. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stddef.h>

#ifdef LIBRARY
static void *set_up(void *unused)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return unused;
}

__attribute__((constructor)) static void wait_for_set_up(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, set_up, NULL);
    pthread_join(thread, NULL);
}
#else
int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    return !dlopen(argv[1], RTLD_NOW) || MPI_Finalize();
}
#endif
