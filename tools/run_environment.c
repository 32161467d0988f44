#include "run_environment.h"

#include "agent/preload.h"
#include "base/array.h"
#include "installation.h"
#include "trace/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linux refuses to start a program with a much longer variable. */
enum { LONGEST_LAUNCH = 1 << 15 };

static void set(const char *name, const char *value)
{
    if (setenv(name, value, 1))
        rw_out_of_memory();
}

static void pass_on_command(char *const *launch)
{
    char *words = rw_format("%s", "");
    for (; *launch && strlen(words) < LONGEST_LAUNCH && !strchr(*launch, RW_LAUNCH_WORD_END) &&
           !strchr(*launch, '\n');
         launch++) {
        char *longer = rw_format("%s%s%c", words, *launch, RW_LAUNCH_WORD_END);
        free(words);
        words = longer;
    }
    set("RANKWISE_LAUNCH", *launch || strlen(words) >= LONGEST_LAUNCH ? "" : words);
    free(words);
}

/* Hydra, srun and PALS pass the whole environment on by themselves. Variables rather than -x
 * options do it for Open MPI, so that it also works when the command is a script. */
static void forward_through_open_mpi(const char *agent)
{
    static const char *const agent_settings[] = {"OMPI_MCA_orte_fork_agent",
                                                 "PRTE_MCA_odls_base_exec_agent"};
    for (size_t i = 0; i < RW_LENGTH(agent_settings); i++) {
        const char *users = getenv(agent_settings[i]);
        char *chain = rw_format("%s%s%s", agent, users ? " " : "", users ? users : "");
        set(agent_settings[i], chain);
        free(chain);
    }
    for (size_t i = 0; environ[i]; i++) {
        if (strncmp(environ[i], "RANKWISE_", strlen("RANKWISE_")) != 0)
            continue;
        char *name = rw_format(RW_FORWARD_PREFIX "%s", environ[i]), *value = name;
        strsep(&value, "=");
        set(name, value ? value : "");
        free(name);
    }
}

/* The command may itself be, or call, another `rankwise run`. */
static void add_mark(const char *mark)
{
    const char *outer = getenv(RW_RUN_VARIABLE);
    char *marks = rw_format("%s%s", outer ? outer : "", mark);
    set(RW_RUN_VARIABLE, marks);
    free(marks);
}

int rw_set_run_environment(const char *directory, const char *mark, char *const *launch,
                           struct rw_error *error)
{
    char *library = rw_installed_file("lib/librankwise.so", error);
    char *agent = library ? rw_installed_file("libexec/rankwise/agent", error) : NULL;
    int status = agent ? 0 : -1;
    if (!status && strpbrk(library, ": "))
        status = RW_FAIL(
            error, "LD_PRELOAD cannot take a space or colon, as in %s: install rankwise elsewhere",
            library);
    if (!status) {
        rw_preload(library);
        set("RANKWISE_LIBRARY", library);
        set("RANKWISE_DIR", directory);
        add_mark(mark);
        if (launch)
            pass_on_command(launch);
        forward_through_open_mpi(agent);
    }
    free(library);
    free(agent);
    return status;
}
