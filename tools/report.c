#include "source.h"
#include "source_machine.h"

#include "output/file.h"
#include "output/json.h"
#include "output/landing.h"
#include "output/report.h"

#include <stdlib.h>

/* `landing` is NULL without --plan. */
static void print_text(FILE *out, const struct rw_analysis *analysis,
                       const struct rw_landing *landing)
{
    if (landing)
        rw_print_landing(out, landing);
    rw_print_report_text(out, analysis);
}

static void print_json(FILE *out, const struct rw_analysis *analysis,
                       const struct rw_landing *landing)
{
    json_t *report = rw_report_json(analysis);
    if (landing)
        json_object_set_new(report, "plan", rw_landing_json(landing));
    rw_json_print(out, report);
}

#define FORMATS "text|json"
static void (*const printers[])(FILE *, const struct rw_analysis *,
                                const struct rw_landing *) = {print_text, print_json};

static int run(const struct rw_command *command, int argc, char **argv, struct rw_error *error)
{
    struct rw_machine_options machine_options = {0};
    const char *format_name = NULL, *path = NULL, *plan_path = NULL;
    const struct rw_option options[] = {
        {"format", 0, FORMATS, "the default is text", &format_name},
        {"output", 'o', "FILE", "write the report here instead of to standard output", &path},
        {"plan", 0, "FILE", "say whether the ranks landed as in this plan, and what that gained",
         &plan_path},
        RW_MACHINE_OPTIONS(&machine_options),
        {0},
    };
    int operand = rw_parse_options(command, options, argc, argv, error);
    int format = operand < 0 ? -1 : rw_choose("format", format_name, FORMATS, error);
    if (format < 0)
        return -1;

    struct rw_profile profile;
    struct rw_machine machine = {0};
    struct rw_saved_plan plan = {0};
    struct rw_landing landing = {0};
    struct rw_output output;
    int status = -1;
    if (!rw_load_source(argv[operand], &profile, error) &&
        !(plan_path && (rw_saved_plan_read(&plan, plan_path, error) ||
                        rw_check_landing(&landing, &plan, &profile, error))) &&
        !rw_machine_for_source(&machine, &profile, &machine_options, error) &&
        !rw_output_open(&output, path, error)) {
        char *remap_command = rw_command_for("remap", argv[operand], &profile, machine_options);
        struct rw_analysis analysis;
        rw_analyse(&analysis, &profile, &machine, remap_command);
        printers[format](output.stream, &analysis, plan_path ? &landing : NULL);
        status = rw_output_close(&output, error);
        rw_analysis_free(&analysis);
        free(remap_command);
    }
    rw_landing_free(&landing);
    rw_saved_plan_free(&plan);
    rw_machine_free(&machine);
    rw_profile_free(&profile);
    return status;
}

const struct rw_command rw_report_command = {
    .name = "report",
    .summary = "Say where the ranks ran, what they sent, and what that cost",
    .operands = "TRACE_DIRECTORY|MATRIX",
    .example = "rankwise report trace --bandwidth 25Gbit",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
