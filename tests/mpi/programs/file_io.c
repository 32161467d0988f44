/* Every MPI-IO call that reads, writes or waits. MPI builds them from its own public calls. */
#include "scenario.h"

enum { COUNT = 16 };

static int data[COUNT];

#define BLOCKING(function, ...) \
    CALL(SIZED(function), __VA_ARGS__, data, COUNT, MPI_INT, MPI_STATUS_IGNORE)

#define NONBLOCKING(function, ...)                                          \
    do {                                                                    \
        MPI_Request request;                                                \
        CALL(SIZED(function), __VA_ARGS__, data, COUNT, MPI_INT, &request); \
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);                        \
    } while (0)

#define SPLIT(function, file, ...)                                        \
    do {                                                                  \
        CALL(SIZED(function##_begin), __VA_ARGS__, data, COUNT, MPI_INT); \
        CALL(function##_end, file, data, MPI_STATUS_IGNORE);              \
    } while (0)

static void write_in_every_way(MPI_File file, MPI_Offset offset)
{
    BLOCKING(MPI_File_write, file);
    BLOCKING(MPI_File_write_all, file);
    BLOCKING(MPI_File_write_at, file, offset);
    BLOCKING(MPI_File_write_at_all, file, offset);
    BLOCKING(MPI_File_write_shared, file);
    BLOCKING(MPI_File_write_ordered, file);
    NONBLOCKING(MPI_File_iwrite, file);
    NONBLOCKING(MPI_File_iwrite_at, file, offset);
    NONBLOCKING(MPI_File_iwrite_shared, file);
    SPLIT(MPI_File_write_all, file, file);
    SPLIT(MPI_File_write_at_all, file, file, offset);
    SPLIT(MPI_File_write_ordered, file, file);
}

static void read_in_every_way(MPI_File file, MPI_Offset offset)
{
    BLOCKING(MPI_File_read, file);
    BLOCKING(MPI_File_read_all, file);
    BLOCKING(MPI_File_read_at, file, offset);
    BLOCKING(MPI_File_read_at_all, file, offset);
    BLOCKING(MPI_File_read_shared, file);
    BLOCKING(MPI_File_read_ordered, file);
    NONBLOCKING(MPI_File_iread, file);
    NONBLOCKING(MPI_File_iread_at, file, offset);
    NONBLOCKING(MPI_File_iread_shared, file);
    SPLIT(MPI_File_read_all, file, file);
    SPLIT(MPI_File_read_at_all, file, file, offset);
    SPLIT(MPI_File_read_ordered, file, file);
}

static void reads_and_writes(void)
{
    MPI_File file;
    CALL(MPI_File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALL(MPI_File_preallocate, file, 1024);
    CALL(MPI_File_set_size, file, 4096);
    CALL(MPI_File_set_atomicity, file, 0);
    CALL(MPI_File_set_view, file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    write_in_every_way(file, world_rank * COUNT);
    CALL(MPI_File_sync, file);
    CALL(MPI_File_seek_shared, file, 0, MPI_SEEK_SET);
    read_in_every_way(file, world_rank * COUNT);
    CALL(MPI_File_close, &file);
    CALL(MPI_Barrier, WORLD);
    if (world_rank == 0)
        CALL(MPI_File_delete, "data", MPI_INFO_NULL);
}

/* Apart from the rest, since Open MPI's copy of ROMIO crashes in these. */
static void nonblocking_collectives(void)
{
    MPI_File file;
    MPI_Offset offset = world_rank * (MPI_Offset)sizeof data;
    CALL(MPI_File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    NONBLOCKING(MPI_File_iwrite_at_all, file, offset);
    NONBLOCKING(MPI_File_iwrite_all, file);
    NONBLOCKING(MPI_File_iread_at_all, file, offset);
    NONBLOCKING(MPI_File_iread_all, file);
    CALL(MPI_File_close, &file);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"reads_and_writes", reads_and_writes},
        {"nonblocking_collectives", nonblocking_collectives},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
