#include "trace/directory.h"

#include "trace/job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_RUNS_WITH_ONE_KEY = 100000 };

void rw_run_name(char name[RW_RUN_NAME_SIZE])
{
    snprintf(name, RW_RUN_NAME_SIZE, RW_RUN_PREFIX "%010" PRIx64, rw_job_key() >> 24);
}

int rw_make_directories(const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return 0;
    char *partial = errno == ENOENT ? strdup(path) : NULL;
    if (!partial)
        return -1;
    int failure = 0;
    for (char *slash = partial; *slash && !failure && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        failure = mkdir(partial, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
    }
    free(partial);
    errno = failure;
    return !failure && (mkdir(path, 0777) == 0 || errno == EEXIST) ? 0 : -1;
}

/* A program started with a standard stream closed must not print into its trace. */
static int above_standard_streams(int fd)
{
    if (fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved;
}

/* Where a launcher repeats a key, every rank of a job of one size finds the same earlier folders
 * taken. */
int rw_create_rank_file(const char *directory, const struct rw_identity *identity,
                        struct rw_error *error)
{
    char run[RW_RUN_NAME_SIZE];
    rw_run_name(run);
    const char *kind = identity->flags & RW_FLAG_SPAWNED ? "-spawned" : "";
    for (unsigned attempt = 1; attempt <= MOST_RUNS_WITH_ONE_KEY; attempt++) {
        char folder[PATH_MAX], path[PATH_MAX + 32];
        errno = ENAMETOOLONG;
        if (snprintf(folder, sizeof folder, attempt > 1 ? "%s/%s-%u%s.%u" : "%s/%s-%u%s", directory,
                     run, identity->world_size, kind, attempt) >= (int)sizeof folder ||
            rw_make_directories(folder))
            break;
        snprintf(path, sizeof path, RW_RANK_PATH, folder, identity->rank);
        int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 && (fd = above_standard_streams(fd)) >= 0)
            return fd;
        if (errno != EEXIST)
            break;
    }
    return RW_FAIL(error, "cannot create a trace in %s: %s", directory, strerror(errno));
}
