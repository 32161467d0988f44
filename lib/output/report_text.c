/* The first screen of the text report: what happened, what it costs, and what to do. */
#include "output/network_text.h"
#include "output/report.h"

#include <stdlib.h>
#include <string.h>

static void print_heading(FILE *out, const struct rw_profile *profile)
{
    const char *program = profile->ranks[0].command.bytes;
    fprintf(out, "%s: %s on %s, %s %s\n",
            rw_name_text(program ? basename(program) : "MPI job", 32).text,
            rw_plural_text((uint64_t)profile->rank_count, "rank").text,
            rw_plural_text(profile->nodes.count, "node").text,
            rw_name_text(profile->mpi_name, 16).text, rw_name_text(profile->mpi_version, 16).text);
    rw_print_incomplete(out, profile);
    fputc('\n', out);
}

static void print_time(FILE *out, const struct rw_analysis *analysis)
{
    struct rw_text line =
        rw_text("%s of a %s run (measured)", rw_share_text(analysis->mpi_share, 1).text,
                rw_seconds_text(analysis->run_seconds).text);
    if (analysis->profile->rank_count > 1 && analysis->busiest_rank >= 0)
        line = rw_text(
            "%s; most on rank %d, at %s", line.text, analysis->busiest_rank,
            rw_share_text(rw_mpi_share(&analysis->profile->ranks[analysis->busiest_rank]), 1).text);
    rw_print_wrapped(out, "Time in MPI   ", line.text);
    if (analysis->profile->events_until_ns)
        rw_print_wrapped(
            out, "Size budget   ",
            rw_text("single events stop at %s into the run; totals are exact for all of it",
                    rw_seconds_text((double)analysis->profile->events_until_ns / 1e9).text)
                .text);
}

static void print_placement(FILE *out, const struct rw_analysis *analysis)
{
    const struct rw_machine *machine = analysis->machine;
    int32_t *loads = rw_node_loads(machine->node_of, analysis->profile->rank_count, machine->nodes);
    int32_t least = loads[0], most = loads[0];
    for (int32_t node = 1; node < machine->nodes; node++) {
        least = RW_MIN(least, loads[node]);
        most = RW_MAX(most, loads[node]);
    }
    free(loads);
    struct rw_text load = rw_text("%s%s", least < most ? rw_text("%d to ", least).text : "",
                                  rw_plural_text((uint64_t)most, "rank").text);
    struct rw_text where =
        machine->nodes == 1
            ? rw_text("on one node")
            : rw_text("on each of %s nodes", rw_count_text((uint64_t)machine->nodes).text);
    rw_print_wrapped(
        out, "Placement     ",
        machine->policy == RW_POLICY_UNKNOWN
            ? "unknown, because some ranks left no trace"
            : rw_text("%s, %s %s%s", rw_policy_names[machine->policy], load.text, where.text,
                      machine->recorded_placement ? "" : " (modelled, not as recorded)")
                  .text);
}

static void print_traffic(FILE *out, const struct rw_analysis *analysis)
{
    const struct rw_cost *total = &analysis->total;
    struct rw_text line =
        rw_text("%s of %s leaves its node",
                rw_share_text((double)total->off_node_bytes, (double)total->bytes).text,
                rw_bytes_text(total->bytes).text);
    if (analysis->modelled_bytes)
        line = rw_text("%s (%s of the total is modelled, for collectives)", line.text,
                       rw_bytes_text(analysis->modelled_bytes).text);
    rw_print_wrapped(out, "Traffic       ", line.text);
    line = rw_inside_text(analysis->machine, &analysis->inside);
    if (*line.text)
        rw_print_wrapped(out, "Inside nodes  ", line.text);
}

static void print_network_time(FILE *out, const struct rw_analysis *analysis)
{
    const struct rw_cost *total = &analysis->total;
    size_t phases = analysis->patterns.phases.count;
    struct rw_text line = rw_seconds_text(total->seconds);
    if (analysis->bound.seconds > 0)
        line = rw_text("%s the bound for any placement: %s",
                       rw_ratio_text(total->seconds, analysis->bound.seconds).text, line.text);
    if (phases > 1)
        line = rw_text("%s in %zu phases", line.text, phases);
    if (analysis->machine->nodes > 1)
        rw_print_wrapped(
            out, "Network time  ",
            rw_text("%s, modelled on %s", line.text, rw_machine_text(analysis->machine).text).text);
}

static void print_advice(FILE *out, const struct rw_analysis *analysis)
{
    const struct rw_machine *machine = analysis->machine;
    fputs("\nWhat to do\n", out);
    RW_EACH (finding, &analysis->findings) {
        rw_print_wrapped(out, "  ", finding->summary);
        fprintf(out, "      %s\n", finding->fix);
    }
    if (analysis->findings.count)
        return;
    if (machine->policy == RW_POLICY_UNKNOWN)
        fputs("  Record again with every rank, so that the placement can be judged.\n", out);
    else if (machine->nodes == 1)
        rw_print_wrapped(out, "  ",
                         "Nothing on one node. To see what the job would cost on several, add "
                         "--ranks-per-node N.");
    else if (analysis->searched)
        fputs("  Nothing: no placement was found that would cost less on this network.\n", out);
    else
        fprintf(out,
                "  Neither block nor round-robin would cost less. To search further:\n      %s\n",
                analysis->remap_command);
}

void rw_print_report_text(FILE *out, const struct rw_analysis *analysis)
{
    print_heading(out, analysis->profile);
    print_time(out, analysis);
    print_placement(out, analysis);
    print_traffic(out, analysis);
    print_network_time(out, analysis);
    rw_print_patterns(out, analysis);
    print_advice(out, analysis);
    rw_print_collectives(out, analysis);
    rw_print_tables(out, analysis);
}
