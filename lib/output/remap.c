#include "output/remap.h"

#include "output/json.h"
#include "output/shell.h"
#include "output/text.h"

#include <stdlib.h>

static void print_cost(FILE *out, const char *name, const struct rw_cost *cost)
{
    fprintf(out, "%-22s %10s %6s %14s %14s\n", name, rw_bytes_text(cost->off_node_bytes).text,
            rw_share_text((double)cost->off_node_bytes, (double)cost->bytes).text,
            rw_bytes_text(cost->max_link_bytes).text, rw_seconds_text(cost->seconds).text);
}

static char *command_line(const struct rw_launch *launch)
{
    return rw_shell_line((const char *const *)launch->command.items, launch->command.count);
}

void rw_print_remap_text(FILE *out, const struct rw_advice *advice)
{
    const struct rw_machine *machine = advice->machine;
    const struct rw_plan *plan = &advice->plan;
    fprintf(out, "%s on %s%s\n", rw_plural_text((uint64_t)advice->profile->rank_count, "rank").text,
            rw_plural_text((uint64_t)machine->nodes, "node").text,
            machine->recorded_placement ? "" : " (modelled, not as recorded)");
    if (!advice->profile->complete)
        fputs("The run is incomplete, so this rests on the part that was recorded.\n", out);
    fprintf(out, "\n%-22s %10s %6s %14s %14s\n", "Placement", "Off node", "Share", "Busiest link",
            "Network time");
    print_cost(out, rw_text("before (%s)", rw_policy_names[machine->policy]).text, &plan->before);
    if (plan->improves)
        print_cost(out, "after", &plan->after);
    rw_print_wrapped(
        out, "", rw_text("Network time is modelled on %s.", rw_machine_text(machine).text).text);
    if (!plan->improves) {
        fputs("\nThe placement is already as good as any that was found. Leave it as it is.\n",
              out);
        return;
    }
    char *path = rw_printable(advice->path, false), *line = command_line(&advice->launch);
    fprintf(out, "\nWrote %s. Launch with:\n    %s\n", path, line);
    free(path);
    free(line);
}

static json_t *words_json(const rw_words *words)
{
    json_t *list = json_array();
    RW_EACH (word, words)
        json_array_append_new(list, rw_json_name(*word));
    return list;
}

void rw_print_remap_json(FILE *out, const struct rw_advice *advice)
{
    json_t *mapping = json_array();
    for (int32_t rank = 0; rank < advice->profile->rank_count; rank++) {
        const struct rw_seat *seat = &advice->seats[rank];
        json_array_append_new(mapping, json_pack("{si si so so}", "rank", rank, "node", seat->node,
                                                 "host", rw_json_name(seat->host), "cpus",
                                                 rw_json_name(seat->cpus)));
    }
    bool improves = advice->plan.improves;
    json_t *launch = json_pack("{so s{} so ss? so}", "args", words_json(&advice->launch.args),
                               "env", "command", words_json(&advice->launch.command), "launcher",
                               improves ? advice->launcher->name : NULL, "file",
                               rw_json_name(improves ? advice->path : NULL));
    rw_json_print(
        out, json_pack("{sb sb s{s[] s[ss]} so so so so so}", "improves", improves, "complete",
                       advice->profile->complete, "times", "measured", "modelled", "before",
                       "after", "machine", rw_json_machine(advice->machine), "before",
                       rw_json_cost(&advice->plan.before), "after",
                       rw_json_cost(&advice->plan.after), "launch", launch, "mapping", mapping));
}
