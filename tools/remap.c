#include "source.h"

#include "output/file.h"
#include "output/remap.h"

#include <stdlib.h>

#define FORMATS "text|json"
static void (*const printers[])(FILE *, const struct rw_advice *) = {rw_print_remap_text,
                                                                     rw_print_remap_json};

static int check_ranks(const struct rw_profile *profile, struct rw_error *error)
{
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        if (profile->ranks[rank].node == RW_NO_NODE)
            return RW_FAIL(error,
                           "rank %d has no readable trace in %s, and a plan needs every rank: "
                           "record the job again",
                           rank, profile->path);
    return 0;
}

static int write_launch_file(struct rw_advice *advice, struct rw_error *error)
{
    if (!advice->launcher && !(advice->launcher = rw_launcher_find(NULL, advice->profile, error)))
        return -1;
    if (!advice->path)
        advice->path = advice->launcher->default_path;
    struct rw_launch_request request = {advice->profile, advice->seats, advice->machine->nodes,
                                        advice->path};
    struct rw_output file;
    if (rw_launch_make(advice->launcher, &request, &advice->launch, error) ||
        rw_output_open(&file, advice->path, error))
        return -1;
    fputs(advice->launch.file_text, file.stream);
    return rw_output_close(&file, error);
}

static int advise(struct rw_advice *advice, int format, struct rw_error *error)
{
    advice->plan = rw_plan_make(&advice->profile->traffic, advice->machine, RW_FULL_SEARCH);
    advice->seats = rw_assign_seats(advice->profile, advice->machine, advice->plan.node_of);
    struct rw_output output;
    int status = -1;
    if (!(advice->plan.improves && write_launch_file(advice, error)) &&
        !rw_output_open(&output, NULL, error)) {
        printers[format](output.stream, advice);
        status = rw_output_close(&output, error);
    }
    rw_launch_free(&advice->launch);
    free(advice->seats);
    rw_plan_free(&advice->plan);
    return status;
}

static int run(const struct rw_command *command, int argc, char **argv, struct rw_error *error)
{
    struct rw_profile profile;
    struct rw_machine machine = {0};
    struct rw_advice advice = {&profile, .machine = &machine};
    struct rw_machine_options machine_options = {0};
    const char *format_name = NULL, *launcher = NULL;
    const struct rw_option options[] = {
        {"output", 'o', "FILE", "the file for the launcher; the default is rankwise.rankfile",
         &advice.path},
        {"launcher", 0, "NAME", "openmpi4 or openmpi5; the default is the recorded one", &launcher},
        {"format", 0, FORMATS, "of the advice; the default is text", &format_name},
        RW_MACHINE_OPTIONS(&machine_options),
        {0},
    };
    int operand = rw_parse_options(command, options, argc, argv, error);
    int format = operand < 0 ? -1 : rw_choose("format", format_name, FORMATS, error);
    if (format < 0 || (launcher && !(advice.launcher = rw_launcher_find(launcher, NULL, error))))
        return -1;
    int status = -1;
    if (!rw_load_source(argv[operand], &profile, error) && !check_ranks(&profile, error) &&
        !rw_machine_make(&machine, &profile, &machine_options, error))
        status = advise(&advice, format, error);
    rw_machine_free(&machine);
    rw_profile_free(&profile);
    return status;
}

const struct rw_command rw_remap_command = {
    .name = "remap",
    .summary = "Write a cheaper placement, and the launch line that applies it",
    .operands = "TRACE_DIRECTORY",
    .example = "rankwise remap trace -o job.rankfile",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
