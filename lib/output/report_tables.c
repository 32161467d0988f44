/* The tables that follow the first screen of the text report. */
#include "output/report.h"
#include "output/text.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_NODES = 8, SHOWN_FUNCTIONS = 12, SHOWN_SITES = 10, CPU_COLUMNS = 38 };

/* Each rank's CPUs in turn, or once if they are the same for all. */
static struct rw_text cpus_text(const struct rw_profile *profile, const int32_t *ranks,
                                size_t count)
{
    struct rw_text list = {""};
    bool same = count > 1;
    for (size_t i = 0; i < count; i++) {
        const char *cpus = profile->ranks[ranks[i]].cpus;
        same &= cpus == profile->ranks[ranks[0]].cpus;
        list = rw_text("%s%s%s", list.text, i ? " | " : "", cpus ? cpus : "?");
    }
    if (same)
        list = rw_text("%s, shared", rw_name_text(profile->ranks[ranks[0]].cpus, CPU_COLUMNS).text);
    return rw_name_text(list.text, CPU_COLUMNS);
}

static void print_nodes(FILE *out, const struct rw_profile *profile)
{
    static const char row[] = "%-24s %-27s %7s  %s\n";
    fputc('\n', out);
    fprintf(out, row, "Node", "Ranks", "In MPI", "CPUs of each rank");
    RW_ARRAY(int32_t) ranks = {0};
    for (size_t node = 0; node < RW_MIN(profile->nodes.count, SHOWN_NODES); node++) {
        double share = 0;
        ranks.count = 0;
        for (int32_t rank = 0; rank < profile->rank_count; rank++) {
            if (profile->ranks[rank].node == (int32_t)node) {
                *RW_PUSH(&ranks) = rank;
                share += rw_mpi_share(&profile->ranks[rank]);
            }
        }
        fprintf(out, row, rw_name_text(profile->nodes.items[node].host, 24).text,
                rw_ranks_text(ranks.items, ranks.count, 27).text,
                rw_share_text(share, (double)ranks.count).text,
                cpus_text(profile, ranks.items, ranks.count).text);
    }
    if (profile->nodes.count > SHOWN_NODES)
        fprintf(out, "and %s more\n", rw_count_text(profile->nodes.count - SHOWN_NODES).text);
    free(ranks.items);
}

static struct rw_text bytes_or_dash(uint64_t bytes)
{
    return bytes ? rw_bytes_text(bytes) : rw_text("-");
}

static struct rw_text time_text(const struct rw_totals *totals)
{
    return rw_seconds_text((double)totals->nanoseconds / 1e9);
}

static void print_functions(FILE *out, const struct rw_analysis *analysis)
{
    static const char row[] = "%-34s %17s %10s %10s %10s\n";
    fputc('\n', out);
    fprintf(out, row, "Function, over all ranks", "Calls", "Sent", "Received", "Measured");
    for (size_t i = 0; i < RW_MIN(analysis->function_count, SHOWN_FUNCTIONS); i++) {
        unsigned function = analysis->functions_by_time[i];
        const struct rw_totals *totals = &analysis->profile->functions[function];
        fprintf(out, row, rw_functions[function].name, rw_count_text(totals->calls).text,
                bytes_or_dash(totals->sent).text, bytes_or_dash(totals->received).text,
                time_text(totals).text);
    }
    if (analysis->function_count > SHOWN_FUNCTIONS)
        fprintf(out, "and %zu more\n", analysis->function_count - SHOWN_FUNCTIONS);
}

static void print_sizes(FILE *out, const struct rw_profile *profile)
{
    static const char row[] = "%-18s %16s %9s %14s %9s %16s %9s\n";
    static const struct {
        unsigned end_bits;
        const char *name;
    } bands[] = {{1, "empty"},
                 {7, "under 64 B"},
                 {11, "64 B to 1 KiB"},
                 {15, "1 to 16 KiB"},
                 {19, "16 to 256 KiB"},
                 {23, "256 KiB to 4 MiB"},
                 {RW_SIZE_CLASSES, "4 MiB and more"}};
    bool started = false;
    for (unsigned band = 0, bits = 0; band < RW_LENGTH(bands); band++) {
        uint64_t messages[RW_CLASS_COUNT] = {0}, bytes[RW_CLASS_COUNT] = {0}, any = 0;
        for (; bits < bands[band].end_bits; bits++) {
            for (unsigned class = 0; class < RW_CLASS_COUNT; class ++) {
                any |= messages[class] += profile->sizes[class][bits].messages;
                bytes[class] += profile->sizes[class][bits].bytes;
            }
        }
        if (!any)
            continue;
        if (!started) {
            fputc('\n', out);
            fprintf(out, row, "Message size", "Point-to-point", "Bytes", "One-sided", "Bytes",
                    "Collective", "Bytes");
        }
        started = true;
        fprintf(out, row, bands[band].name, rw_count_text(messages[RW_P2P]).text,
                bytes_or_dash(bytes[RW_P2P]).text, rw_count_text(messages[RW_ONE_SIDED]).text,
                bytes_or_dash(bytes[RW_ONE_SIDED]).text,
                rw_count_text(messages[RW_COLLECTIVE]).text,
                bytes_or_dash(bytes[RW_COLLECTIVE]).text);
    }
}

static void print_sites(FILE *out, const struct rw_analysis *analysis)
{
    static const char row[] = "%9s %13s %8s  %-20s %s\n";
    const struct rw_profile *profile = analysis->profile;
    bool lacks_lines = false;
    const struct rw_binary *unavailable = NULL;
    for (size_t i = 0, shown = 0; i < profile->sites.count && shown < SHOWN_SITES; i++) {
        const struct rw_call_site *site = &profile->sites.items[analysis->sites_by_time[i]];
        const struct rw_frame *frames = &profile->frames.items[site->first_frame];
        if (rw_is_lifecycle(site->function) || !site->totals.calls)
            continue;
        if (!shown++) {
            fputc('\n', out);
            fprintf(out, row, "Measured", "Calls", "Sent", "Function", "Call site");
        }
        fprintf(out, row, time_text(&site->totals).text, rw_count_text(site->totals.calls).text,
                bytes_or_dash(site->totals.sent).text,
                rw_name_text(rw_functions[site->function].name, 20).text,
                rw_frame_text(profile, frames, 45).text);
        for (uint32_t depth = 1; depth < site->depth; depth++)
            fprintf(out, "%54s %s\n", "from", rw_frame_text(profile, &frames[depth], 45).text);
        lacks_lines |= !frames->file;
        if (frames->binary && profile->binaries.items[frames->binary - 1].unavailable)
            unavailable = &profile->binaries.items[frames->binary - 1];
    }
    if (unavailable)
        fprintf(out, "%s is gone or was rebuilt after the run, so its sites have no lines.\n",
                rw_name_text(basename(unavailable->path), 30).text);
    else if (lacks_lines)
        fputs("Build with -g, or install the debug symbols, to see files and lines.\n", out);
}

void rw_print_tables(FILE *out, const struct rw_analysis *analysis)
{
    print_nodes(out, analysis->profile);
    print_functions(out, analysis);
    print_sizes(out, analysis->profile);
    print_sites(out, analysis);
}
