/* Communicators that reach beyond the caller's own: spawning, ports and sockets. */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static char *program;
static int buffer[10];

static void transfer(int sending, int count, MPI_Comm comm)
{
    if (sending)
        CALL(MPI_Send, buffer, count, MPI_INT, 0, 0, comm);
    else
        CALL(MPI_Recv, buffer, count, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
}

/* The launcher was never told of the recorder, so each child is given it through env(1). */
static char **child_arguments(void)
{
    static char preload[4096], folder[4096];
    static char *arguments[] = {preload, folder, NULL, "child", NULL};
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD"));
    snprintf(folder, sizeof folder, "RANKWISE_DIR=%s", getenv("RANKWISE_DIR"));
    arguments[2] = program;
    return arguments;
}

static void talk_to_child(MPI_Comm children)
{
    if (world_rank == 0) {
        transfer(1, 10, children);
        transfer(0, 3, children);
    }
    send_to_self(8);
    CALL(MPI_Comm_disconnect, &children);
}

static void spawn(void)
{
    MPI_Comm children;
    CALL(MPI_Comm_spawn, "env", child_arguments(), 1, MPI_INFO_NULL, 0, WORLD, &children,
         MPI_ERRCODES_IGNORE);
    talk_to_child(children);
}

static void spawn_multiple(void)
{
    MPI_Comm children;
    CALL(MPI_Comm_spawn_multiple, 1, (char *[]){"env"}, (char **[]){child_arguments()}, (int[]){1},
         (MPI_Info[]){MPI_INFO_NULL}, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
    talk_to_child(children);
}

static void child(void)
{
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    transfer(0, 10, parent);
    transfer(1, 3, parent);
    CALL(MPI_Comm_disconnect, &parent);
}

static void port(void)
{
    char name[MPI_MAX_PORT_NAME] = "";
    MPI_Comm joined;
    if (world_rank == 0)
        MPI_Open_port(MPI_INFO_NULL, name);
    CALL(MPI_Bcast, name, sizeof name, MPI_CHAR, 0, WORLD);
    if (world_rank == 0)
        CALL(MPI_Comm_accept, name, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined);
    else
        CALL(MPI_Comm_connect, name, MPI_INFO_NULL, 0, MPI_COMM_SELF, &joined);
    transfer(world_rank == 0, 10, joined);
    CALL(MPI_Comm_disconnect, &joined);
}

static void join(void)
{
    struct sockaddr_un path = {.sun_family = AF_UNIX, .sun_path = "join.socket"};
    struct sockaddr *address = (struct sockaddr *)&path;
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    if (world_rank == 0)
        EXPECT(bind(end, address, sizeof path) == 0 && listen(end, 1) == 0);
    CALL(MPI_Barrier, WORLD);
    if (world_rank == 0)
        end = accept(end, NULL, NULL);
    else
        EXPECT(connect(end, address, sizeof path) == 0);

    MPI_Comm joined;
    CALL(MPI_Comm_join, end, &joined);
    transfer(world_rank == 0, 10, joined);
    CALL(MPI_Comm_disconnect, &joined);
    close(end);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"spawn", spawn}, {"spawn_multiple", spawn_multiple},
        {"child", child}, {"port", port},
        {"join", join},   {NULL, NULL},
    };
    program = argv[0];
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
