#include "analysis/relaunch.h"

#include "mapping/launch_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef RW_ARRAY(const char *) line_words;

/* The number of cores goes among the modifiers of --map-by. */
static void bind_open_mpi(const struct rw_change *change, struct rw_settings *settings)
{
    (void)change;
    RW_ADD_WORD(&settings->args, "--bind-to");
    RW_ADD_WORD(&settings->args, "core");
}

/* Open MPI's --map-by also says how wide a rank is, and whether ranks may outnumber slots.
 * Version 4 has commas between those, and passes over what follows a further colon. */
static void add_modifiers(char **mapping, const struct rw_change *change, const line_words *line,
                          int separator)
{
    static const char *const kept[] = {"oversubscribe", "pe=", "hwtcpus"};
    const char *recorded = NULL;
    RW_EACH (word, line)
        if (strstr(*word, "-map-by"))
            recorded =
                strchr(*word, '=') || word + 1 == line->items + line->count ? *word : word[1];
    char *plain = *mapping;
    int before = change->cores ? separator : ':';
    FILE *out = rw_open_text(mapping);
    fputs(plain, out);
    if (change->cores)
        fprintf(out, ":PE=%d", change->cores);
    while (recorded && (recorded = strpbrk(recorded, ":,"))) {
        recorded++;
        for (size_t i = 0; i < (change->cores ? 1 : RW_LENGTH(kept)); i++) {
            if (strncasecmp(recorded, kept[i], strlen(kept[i])) != 0)
                continue;
            fprintf(out, "%c%.*s", before, (int)strcspn(recorded, ":,"), recorded);
            before = separator;
        }
    }
    rw_close_text(out);
    free(plain);
}

static void bind_hydra(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->args, "-bind-to");
    RW_ADD_WORD(&settings->args, "core:%d", change->cores);
}

static void bind_intel(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->env, "I_MPI_PIN=1");
    RW_ADD_WORD(&settings->env, "I_MPI_PIN_DOMAIN=%d:compact",
                change->cores * change->cpus_per_core);
}

/* A CPU is a core or a hardware thread, as the site chose, unless each core has only one. */
static void bind_slurm(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->args, "--cpus-per-task=%d", change->cores);
    RW_ADD_WORD(&settings->args, "--threads-per-core=1");
    RW_ADD_WORD(&settings->args, "--cpu-bind=cores");
}

/* The mpiexec of PALS. */
static void bind_cray(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->args, "--depth=%d", change->cores);
    RW_ADD_WORD(&settings->args, "--cpu-bind=depth");
}

#define OPEN_MPI_BINDING                                                            \
    " bind-to bind-to-core bind-to-socket bind-to-none cpus-per-proc cpus-per-rank" \
    " use-hwthread-cpus "
#define HYDRA_BINDING " bind-to map-by binding I_MPI_PIN "

/* Its lists are like those of a syntax. */
static const struct dialect {
    const struct rw_launcher *launcher;
    void (*bind)(const struct rw_change *change, struct rw_settings *settings);
    const char *binding;       /* what only binds, of the placement in the launcher's syntax */
    const char *more_binding;  /* the other options that `bind` replaces */
    const char *export_option; /* NULL where the ranks inherit the launcher's environment */
} dialects[] = {
    {&rw_open_mpi_4, bind_open_mpi, OPEN_MPI_BINDING, "", "-x"},
    {&rw_open_mpi_5, bind_open_mpi, OPEN_MPI_BINDING, "", "-x"},
    {&rw_hydra, bind_hydra, HYDRA_BINDING, "", "-genv"},
    {&rw_intel_mpi, bind_intel, HYDRA_BINDING, "", "-genv"},
    {&rw_slurm, bind_slurm, " cpu-bind cpu_bind hint ", "c cpus-per-task threads-per-core ", NULL},
    {&rw_cray, bind_cray, "", "d depth cpu-bind ", NULL},
};

static const struct dialect *dialect_of(const struct rw_profile *profile)
{
    for (size_t i = 0; profile->launcher && i < RW_LENGTH(dialects); i++)
        if (strcmp(dialects[i].launcher->name, profile->launcher) == 0)
            return &dialects[i];
    return NULL;
}

/* Whether the word names one of the variables, or the Open MPI parameter that one stands for. */
static bool is_among(const char *word, const char *variables)
{
    size_t length = strcspn(word, "="), prefix = strlen(RW_MCA_PREFIX);
    for (const char *at = variables; *at; at += strcspn(at, " "), at += *at == ' ') {
        bool stands_for = !strncmp(at, RW_MCA_PREFIX, prefix) && strncmp(word, at, prefix) != 0;
        const char *name = at + (stands_for ? prefix : 0);
        if (!strncmp(name, word, length) && name[length] == '=')
            return true;
    }
    return false;
}

/* The recorded line, without its own settings of the variables, which would win. */
static line_words recorded_line(const struct rw_profile *profile, const char *variables)
{
    line_words line = {0};
    bool value_follows = false;
    RW_EACH_TEXT (word, &profile->launch) {
        const char *before = line.count ? line.items[line.count - 1] : "";
        if (value_follows) {
            value_follows = false;
        } else if (variables && is_among(word, variables)) {
            line.count -= *before == '-';
            value_follows = *before == '-' && !strchr(word, '=') &&
                            (strstr(before, "env") || strstr(before, "mca"));
        } else {
            *RW_PUSH(&line) = word;
        }
    }
    return line;
}

static void add_variables(const struct dialect *dialect, const char *variables,
                          struct rw_settings *settings)
{
    rw_words *words = dialect->export_option ? &settings->args : &settings->env;
    char *copy = rw_format("%s", variables), *rest = copy;
    for (char *variable; (variable = strsep(&rest, " "));) {
        if (dialect->export_option)
            RW_ADD_WORD(words, "%s", dialect->export_option);
        if (dialect->launcher->syntax == &rw_hydra_syntax)
            RW_ADD_WORD(words, "%s", strsep(&variable, "="));
        RW_ADD_WORD(words, "%s", variable);
    }
    free(copy);
}

static struct rw_settings settings_for(const struct dialect *dialect,
                                       const struct rw_change *change, const line_words *line,
                                       const struct rw_seating *seating)
{
    struct rw_settings settings = {0};
    if (change->ranks_per_node)
        dialect->launcher->plain(change->policy, seating, &settings);
    if (change->ranks_per_node && dialect->bind == bind_open_mpi)
        add_modifiers(&settings.args.items[1], change, line,
                      dialect->launcher == &rw_open_mpi_4 ? ',' : ':');
    /* Every Intel MPI takes this spelling, also those from before Hydra. */
    if (change->ranks_per_node && dialect->launcher == &rw_intel_mpi) {
        free(settings.args.items[0]);
        settings.args.items[0] = rw_format("-perhost");
    }
    if (change->cores)
        dialect->bind(change, &settings);
    if (change->variables)
        add_variables(dialect, change->variables, &settings);
    return settings;
}

static void keep_hosts(const struct rw_launch_request *request, rw_words *command)
{
    (void)request, (void)command;
}

static bool sets_nothing(const char *parameter)
{
    (void)parameter;
    return false;
}

static bool sets_mapping(const char *parameter)
{
    return rw_open_mpi_4.syntax->sets_placement(parameter) && !strstr(parameter, "binding");
}

/* The list with the names left out, as one of the strings. */
static const char *without(const char *list, const char *names, rw_words *strings)
{
    char *rest = RW_ADD_WORD(strings, "%s", list ? list : "");
    for (char *space = rest, *next; *space && (next = strchr(space + 1, ' ')); space = next)
        if (memmem(names, strlen(names), space, (size_t)(next - space) + 1))
            memset(space, ' ', (size_t)(next - space));
    return rest;
}

/* Takes for placement only what the change replaces. The caller frees the strings. */
static struct rw_syntax syntax_for(const struct dialect *dialect, const struct rw_change *change,
                                   rw_words *strings)
{
    struct rw_syntax syntax = *dialect->launcher->syntax;
    /* Options that are to stay must still be known to take a value. */
    syntax.other_options =
        RW_ADD_WORD(strings, "%s%s", syntax.other_options, syntax.placement_options);
    /* Ranks may outnumber cores on any line that a finding gives. */
    if (dialect->launcher == &rw_open_mpi_5)
        syntax.placement_flags = rw_open_mpi_4.syntax->placement_flags;
    if (change->cores) {
        syntax.placement_options =
            RW_ADD_WORD(strings, "%s%s", syntax.placement_options, dialect->more_binding);
    } else if (change->ranks_per_node) {
        syntax.placement_flags = without(syntax.placement_flags, dialect->binding, strings);
        syntax.placement_options = without(syntax.placement_options, dialect->binding, strings);
        syntax.variables = without(syntax.variables, dialect->binding, strings);
        syntax.sets_placement = sets_mapping;
    } else {
        syntax.placement_flags = syntax.placement_options = syntax.variables = NULL;
        syntax.sets_placement = sets_nothing;
    }
    return syntax;
}

static struct rw_seating seating_for(const struct rw_profile *profile, int32_t ranks_per_node)
{
    size_t nodes = profile->nodes.count;
    struct rw_seating seating = {profile->rank_count, (int32_t)nodes,
                                 .hosts = rw_allocate(nodes, sizeof *seating.hosts),
                                 .loads = rw_allocate(nodes, sizeof *seating.loads)};
    for (size_t node = 0; node < nodes; node++) {
        seating.hosts[node] = profile->nodes.items[node].host;
        seating.loads[node] = ranks_per_node;
    }
    return seating;
}

/* Its lines are those of three programs, and only PALS is told a binding here. */
static bool cray_can(const struct rw_change *change, const line_words *line)
{
    struct rw_syntax pals = *rw_cray.syntax;
    pals.programs = " mpiexec mpirun ";
    return !change->new_loads &&
           (!change->cores || rw_read_launch_line(&pals, line->items, line->count).starts_launcher);
}

rw_words rw_relaunch(const struct rw_profile *profile, const struct rw_change *change)
{
    const struct dialect *dialect = dialect_of(profile);
    line_words line = recorded_line(profile, change->variables);
    if (!dialect || (dialect->launcher == &rw_cray && !cray_can(change, &line))) {
        free(line.items);
        return (rw_words){0};
    }
    struct rw_launcher launcher = *dialect->launcher;
    rw_words strings = {0};
    struct rw_syntax syntax = syntax_for(dialect, change, &strings);
    bool names_hosts = change->new_loads && launcher.name_nodes;
    launcher.syntax = &syntax;
    if (!names_hosts)
        launcher.name_nodes = keep_hosts;
    struct rw_seating seating = seating_for(profile, change->ranks_per_node);
    struct rw_launch launch = {.settings = settings_for(dialect, change, &line, &seating)};
    rw_write_launch_line(&launcher,
                         &(struct rw_launch_request){&seating, .line = line.items,
                                                     .line_length = line.count, .profile = profile,
                                                     .other_hosts = names_hosts},
                         &launch);
    rw_settings_free(&launch.settings);
    rw_seating_free(&seating);
    rw_words_free(&strings);
    free(line.items);
    return launch.command;
}
