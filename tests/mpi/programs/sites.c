/* Sends from the executable, from a library linked to it, and from one loaded while it runs. */
#include <dlfcn.h>
#include <mpi.h>

void send_from_library(int count);

static void innermost(int count)
{
    int data[8] = {0};
    MPI_Send(data, count, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD); /* site: innermost */
}

static void middle(void)
{
    innermost(1); /* site: middle */
}

static void exchange(int rank)
{
    int out[2] = {0}, in[2];
    MPI_Request request;
    MPI_Irecv(in, 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request); /* site: irecv */
    MPI_Send(out, 2, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);           /* site: send */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++)
        exchange(rank);
    middle(); /* site: main */
    send_from_library(5);

    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    void (*send_from_plugin)(int);
    if (!plugin)
        return 1;
    *(void **)&send_from_plugin = dlsym(plugin, "send_from_library");
    send_from_plugin(7);
    dlclose(plugin);
    return MPI_Finalize();
}
