/* Open MPI gives ranks on other nodes only the variables whose names start with OMPI_. So
 * `rankwise run` sends its settings under such names, and has Open MPI start each rank through
 * this program, which turns them back and preloads the recorder. It also binds ranks for launchers
 * that cannot. It needs only libc. */
#include "agent/bind.h"
#include "agent/preload.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A setting that the user passed with mpirun's -x wins. */
static void restore_settings(void)
{
    static const char prefix[] = RW_FORWARD_PREFIX "RANKWISE_";
    for (size_t i = 0; environ[i]; i++) {
        char *name = strncmp(environ[i], prefix, strlen(prefix))
                         ? NULL
                         : strdup(environ[i] + strlen(RW_FORWARD_PREFIX));
        char *value = name;
        if (strsep(&value, "=") && value)
            setenv(name, value, 0);
        free(name);
    }
}

int main(int argc, char **argv)
{
    const char *bindings = getenv("RANKWISE_BINDINGS"), *task = getenv("SLURM_TASK_PID");
    /* As a task prolog it has no arguments, and Slurm itself starts the rank afterwards. */
    if (argc < 2 && bindings && task) {
        rw_bind_rank(bindings, getenv("SLURM_PROCID"), (pid_t)strtol(task, NULL, 10));
        return 0;
    }
    if (argc < 2) {
        fputs("rankwise: this program is for 'rankwise run' to use\n", stderr);
        return 2;
    }
    if (bindings && getenv("PMI_RANK"))
        rw_bind_rank(bindings, getenv("PMI_RANK"), 0);
    restore_settings();
    const char *library = getenv("RANKWISE_LIBRARY");
    if (library)
        rw_preload(library);
    execvp(argv[1], argv + 1);
    /* Open MPI also looks in the working directory. */
    if (errno == ENOENT)
        execv(argv[1], argv + 1);
    int cause = errno;
    fprintf(stderr, "rankwise: cannot run %s: %s\n", argv[1], strerror(cause));
    return rw_exec_failure_status(cause);
}
