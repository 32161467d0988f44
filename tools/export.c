#include "source.h"

#include "output/file.h"
#include "output/matrix.h"

#define FORMATS "mtx|csv"
static void (*const printers[])(FILE *, const struct rw_traffic *) = {rw_print_mtx, rw_print_csv};

/* In the order of enum rw_class. */
#define CLASSES "p2p|one-sided|collective|all"

static int run(const struct rw_command *command, int argc, char **argv, struct rw_error *error)
{
    const char *format_name = NULL, *class_name = NULL, *path = NULL;
    const struct rw_option options[] = {
        {"format", 0, FORMATS, "the default is mtx, for Matrix Market", &format_name},
        {"traffic", 0, CLASSES, "the default is p2p", &class_name},
        {"output", 'o', "FILE", "write here instead of to standard output", &path},
        {0},
    };
    int operand = rw_parse_options(command, options, argc, argv, error);
    int format = operand < 0 ? -1 : rw_choose("format", format_name, FORMATS, error);
    int class = format < 0 ? -1 : rw_choose("traffic", class_name, CLASSES, error);
    if (class < 0)
        return -1;

    struct rw_profile profile;
    struct rw_output output;
    int status = -1;
    if (!rw_load_source(argv[operand], &profile, error) && !rw_output_open(&output, path, error)) {
        if (!profile.complete)
            rw_notice("the run is incomplete, so this is only part of its traffic; 'rankwise "
                      "report' says why");
        struct rw_traffic part =
            rw_traffic_select(&profile.traffic, class == RW_CLASS_COUNT ? ~0U : 1U << class);
        printers[format](output.stream, &part);
        status = rw_output_close(&output, error);
        rw_traffic_part_free(&part);
    }
    rw_profile_free(&profile);
    return status;
}

const struct rw_command rw_export_command = {
    .name = "export",
    .summary = "Write the traffic matrix for another program",
    .operands = "TRACE_DIRECTORY",
    .example = "rankwise export trace --format mtx -o traffic.mtx",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
