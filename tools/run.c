#include "command.h"
#include "run_environment.h"
#include "run_outcome.h"
#include "run_plan.h"
#include "run_process.h"

#include "trace/directory.h"
#include "trace/job.h"
#include "trace/runs.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recording {
    const char *directory;
    bool within_rank;
    struct rw_run_outcome outcome;
    char **command;
    struct rw_planned_launch planned;
};

static void announce(void *context, int status)
{
    const struct recording *recording = context;
    rw_remove_launch_files(&recording->planned);
    rw_announce_outcome(&recording->outcome, status);
}

static int prepare(struct recording *recording, bool must_be_unused, char **command,
                   struct rw_error *error)
{
    const char *directory = recording->directory;
    if (rw_make_directories(directory))
        return RW_FAIL(error, "cannot create %s: %s", directory, strerror(errno));
    /* Every rank has to refuse: under Hydra the others would wait for ever for one that left. */
    char own[RW_RUN_NAME_SIZE];
    rw_run_name(own);
    if (must_be_unused && rw_holds_other_run(directory, recording->within_rank ? own : NULL))
        return RW_FAIL(error,
                       "%s already holds a trace, which is never overwritten: choose another "
                       "directory, or delete it",
                       directory);
    if (rw_expect_outcome(&recording->outcome, directory, error))
        return -1;
    char *absolute = realpath(directory, NULL);
    int status = !absolute || access(absolute, W_OK)
                     ? RW_FAIL(error, "cannot write in %s: %s", directory, strerror(errno))
                     : rw_write_launch_files(&recording->planned, absolute, &command, error);
    if (!status)
        status = rw_set_run_environment(absolute, recording->outcome.mark,
                                        recording->within_rank ? NULL : command, error);
    recording->command = command;
    free(absolute);
    return status;
}

/* Slurm counts the shell of `srun --pty` as a rank, but a launcher is never one. */
static bool is_launcher(const char *program)
{
    static const char *const names[] = {"mpirun", "mpiexec", "srun", "aprun"};
    for (size_t i = 0; i < RW_LENGTH(names); i++)
        if (strncmp(basename(program), names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static int run(const struct rw_command *command, int argc, char **argv, struct rw_error *error)
{
    const char *chosen = NULL;
    struct rw_plan_options plan = {0};
    const struct rw_option options[] = {
        {"output", 'o', "DIRECTORY",
         "where the trace goes; it must not hold one yet. Without this, each run gets a new folder "
         "in $RANKWISE_DIR or " RW_DEFAULT_DIRECTORY,
         &chosen},
        {"plan", 0, "FILE", "place the ranks as in this plan of 'rankwise remap'", &plan.path},
        {"hosts", 0, "LIST|FILE",
         "for the plan; the default is those of the command, the Slurm or PBS job, or the plan",
         &plan.hosts},
        {"launcher", 0, "NAME", "that the command starts, if it is not the plan's", &plan.launcher},
        {0},
    };
    int operand = rw_parse_options(command, options, argc, argv, error);
    if (operand < 0)
        return -1;
    const char *inherited = getenv("RANKWISE_DIR");
    char *directory = rw_format("%s", chosen                    ? chosen
                                      : inherited && *inherited ? inherited
                                                                : RW_DEFAULT_DIRECTORY);
    struct recording recording = {directory, .within_rank = rw_job_rank() >= 0 && !plan.path &&
                                                            !is_launcher(argv[operand])};
    int status = rw_plan_launch(&recording.planned, &plan, argv + operand, error);
    if (!status)
        status = prepare(&recording, chosen, argv + operand, error);
    if (!status && recording.within_rank)
        rw_run_in_place(argv + operand, rw_job_rank() == 0 ? announce : NULL, &recording);
    if (!status)
        status = rw_run_as_child(recording.command, announce, &recording);
    rw_planned_launch_free(&recording.planned);
    rw_run_list_free(&recording.outcome.earlier);
    free(directory);
    return status;
}

const struct rw_command rw_run_command = {
    .name = "run",
    .summary = "Record an MPI job; put it before the launcher, or after it",
    .operands = "COMMAND...",
    .example = "rankwise run -o trace -- mpirun -n 16 ./solver input",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .ends_options_at_operand = true,
    .run = run,
};
