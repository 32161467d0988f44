#include "mapping/mpirun_line.h"

#include <stdlib.h>
#include <string.h>

/* Lists of option names, without their dashes. Any other option is a flag that is kept. */
static const char placement_flags[] = " bynode bycore byslot bysocket pernode bind-to-core "
                                      "bind-to-socket bind-to-none use-hwthread-cpus nolocal ";
static const char placement_options[] =
    " map-by rank-by bind-to rankfile rf npernode npersocket N ppr cpus-per-proc cpus-per-rank "
    "cpu-list cpu-set slot-list ";
static const char count_options[] = " n np c ";
static const char host_options[] = " H host hostfile machinefile default-hostfile ";
static const char other_options[] = " x wd wdir path prefix am tune timeout stdin output "
                                    "output-filename xml-file xterm display report-pid report-uri"
                                    " report-events ompi-server hnp launch-agent preload-files "
                                    "tmpdir max-restarts max-vm-size personality"
                                    " runtime-options exec-agent with-ft memory-alloc-kinds "
                                    "add-host add-hostfile initial-errhandler ";
static const char mca_options[] = " mca gmca omca gomca prtemca pmixmca gpmixmca ";

static bool is_one_of(const char *word, const char *names)
{
    word += strspn(word, "-");
    char *padded = rw_format(" %.*s ", (int)strcspn(word, "="), word);
    bool found = strstr(names, padded);
    free(padded);
    return found;
}

static size_t value_count(const char *option)
{
    if (strchr(option, '='))
        return 0;
    if (is_one_of(option, mca_options))
        return 2;
    return is_one_of(option, placement_options) || is_one_of(option, count_options) ||
           is_one_of(option, host_options) || is_one_of(option, other_options);
}

static bool sets_placement(const char *const *option)
{
    if (value_count(option[0]) != 2)
        return is_one_of(option[0], placement_flags) || is_one_of(option[0], placement_options);
    return (!strncmp(option[1], "rmaps", strlen("rmaps")) && !strstr(option[1], "oversubscribe")) ||
           !strcmp(option[1], "hwloc_base_binding_policy") || !strcmp(option[1], "orte_rankfile");
}

static void add_placement(struct rw_launch *launch)
{
    RW_EACH (word, &launch->args)
        RW_ADD_WORD(&launch->command, "%s", *word);
}

/* Open MPI 5 does not take its hosts from the rankfile. */
static void add_hosts(const struct rw_launch_request *request, struct rw_launch *launch)
{
    if (!request->seats[0].host)
        return;
    int32_t *loads = rw_allocate((size_t)request->nodes, sizeof *loads);
    for (int32_t rank = 0; rank < request->profile->rank_count; rank++)
        loads[request->seats[rank].node]++;
    size_t length;
    RW_ADD_WORD(&launch->command, "--host");
    FILE *list = rw_need(open_memstream(RW_PUSH(&launch->command), &length));
    for (int32_t node = 0; node < request->nodes; node++)
        fprintf(list, "%s%s:%d", node ? "," : "", request->profile->nodes.items[node].host,
                loads[node]);
    if (fclose(list))
        rw_out_of_memory();
    free(loads);
}

static void add_rank_count(struct rw_launch *launch, int32_t ranks)
{
    RW_ADD_WORD(&launch->command, "-n");
    RW_ADD_WORD(&launch->command, "%d", ranks);
}

static void make_up(const struct rw_launch_request *request, struct rw_launch *launch)
{
    const struct rw_profile *profile = request->profile;
    RW_ADD_WORD(&launch->command, "mpirun");
    add_hosts(request, launch);
    add_placement(launch);
    for (int32_t first = 0, end = 0; first < profile->rank_count; first = end) {
        const struct rw_text_list *command = &profile->ranks[first].command;
        while (end < profile->rank_count && profile->ranks[end].command.bytes == command->bytes)
            end++;
        if (first)
            RW_ADD_WORD(&launch->command, ":");
        add_rank_count(launch, end - first);
        RW_EACH_TEXT (word, command)
            RW_ADD_WORD(&launch->command, "%s", word);
        if (!command->bytes)
            RW_ADD_WORD(&launch->command, "PROGRAM");
    }
}

static bool is_mpirun(const char *program)
{
    const char *name = basename(program);
    return !strncmp(name, "mpirun", strlen("mpirun")) ||
           !strncmp(name, "mpiexec", strlen("mpiexec")) || !strcmp(name, "orterun") ||
           !strcmp(name, "prterun");
}

static void rewrite(const struct rw_launch_request *request, const char *const *words, size_t count,
                    struct rw_launch *launch)
{
    RW_ADD_WORD(&launch->command, "%s", words[0]);
    size_t at = 1;
    bool has_count = false;
    for (size_t end; at < count && words[at][0] == '-' && strcmp(words[at], "--") != 0 &&
                     (end = at + 1 + value_count(words[at])) <= count;
         at = end) {
        has_count |= is_one_of(words[at], count_options);
        if (sets_placement(words + at) ||
            (!request->seats[0].host && is_one_of(words[at], host_options)))
            continue;
        for (size_t i = at; i < end; i++)
            RW_ADD_WORD(&launch->command, "%s", words[i]);
    }
    if (!has_count)
        add_rank_count(launch, request->profile->rank_count);
    add_placement(launch);
    for (; at < count; at++)
        RW_ADD_WORD(&launch->command, "%s", words[at]);
}

void rw_mpirun_line(const struct rw_launch_request *request, struct rw_launch *launch)
{
    const struct rw_profile *profile = request->profile;
    RW_ARRAY(const char *) words = {0};
    bool several_programs = false;
    RW_EACH_TEXT (word, &profile->launch) {
        *RW_PUSH(&words) = word;
        several_programs |= strcmp(word, ":") == 0;
    }
    bool from_open_mpi =
        profile->launcher && !strncmp(profile->launcher, "openmpi", strlen("openmpi"));
    if (words.count && is_mpirun(words.items[0]) && from_open_mpi && !several_programs)
        rewrite(request, words.items, words.count, launch);
    else
        make_up(request, launch);
    free(words.items);
}
