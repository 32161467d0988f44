/* A library whose constructor starts MPI, one whose constructor needs that done, and a program. */
#include <mpi.h>
#include <stddef.h>

#ifdef STARTER
int started;

__attribute__((constructor)) static void start(void)
{
    started = MPI_Init(NULL, NULL) == MPI_SUCCESS;
}
#elif defined FOLLOWER
extern int started;
static int came_second;

__attribute__((constructor)) static void follow(void)
{
    came_second = started;
}

int was_in_order(void)
{
    return came_second;
}
#else
int was_in_order(void);

int main(void)
{
    return MPI_Finalize() || !was_in_order();
}
#endif
