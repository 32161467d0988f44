#include "analysis/relaunch.h"

#include "mapping/launch_line.h"

#include <stdlib.h>
#include <string.h>

typedef RW_ARRAY(const char *) line_words;

static void bind_open_mpi(const struct rw_change *change, struct rw_settings *settings)
{
    char **mapping = &settings->args.items[settings->args.count - 1], *plain = *mapping;
    *mapping = rw_format("%s:PE=%d", plain, change->cores);
    free(plain);
    RW_ADD_WORD(&settings->args, "--bind-to");
    RW_ADD_WORD(&settings->args, "core");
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

static void bind_slurm(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->args, "--cpus-per-task=%d", change->cores * change->cpus_per_core);
    RW_ADD_WORD(&settings->args, "--cpu-bind=cores");
}

/* The mpiexec of PALS. */
static void bind_cray(const struct rw_change *change, struct rw_settings *settings)
{
    RW_ADD_WORD(&settings->args, "--depth=%d", change->cores);
    RW_ADD_WORD(&settings->args, "--cpu-bind=depth");
}

static const struct dialect {
    const struct rw_launcher *launcher;
    void (*bind)(const struct rw_change *change, struct rw_settings *settings);
    const char *binding_options; /* that `bind` replaces, beyond the launcher's placement options */
    const char *export_option;   /* NULL where the ranks inherit the launcher's environment */
} dialects[] = {
    {&rw_open_mpi_4, bind_open_mpi, "", "-x"},
    {&rw_open_mpi_5, bind_open_mpi, "", "-x"},
    {&rw_hydra, bind_hydra, "", "-genv"},
    {&rw_intel_mpi, bind_intel, "", "-genv"},
    {&rw_slurm, bind_slurm, "c cpus-per-task ", NULL},
    {&rw_cray, bind_cray, "d depth cpu-bind ", NULL},
};

static const struct dialect *dialect_of(const struct rw_profile *profile)
{
    for (size_t i = 0; profile->launcher && i < RW_LENGTH(dialects); i++)
        if (strcmp(dialects[i].launcher->name, profile->launcher) == 0)
            return &dialects[i];
    return NULL;
}

/* The recorded line, without its own setting of the variable, which would win. */
static line_words recorded_line(const struct rw_profile *profile, const char *variable)
{
    line_words line = {0};
    bool value_follows = false;
    RW_EACH_TEXT (word, &profile->launch) {
        const char *before = line.count ? line.items[line.count - 1] : "";
        bool takes_pair = !strcmp(before, "-genv") || !strcmp(before, "-env");
        if (value_follows) {
            value_follows = false;
        } else if (variable && strcspn(word, "=") == strlen(variable) &&
                   !strncmp(word, variable, strlen(variable))) {
            value_follows = takes_pair && !strchr(word, '=');
            line.count -= takes_pair || !strcmp(before, "-x");
        } else {
            *RW_PUSH(&line) = word;
        }
    }
    return line;
}

static void add_variable(const struct dialect *dialect, const struct rw_change *change,
                         struct rw_settings *settings)
{
    if (dialect->export_option)
        RW_ADD_WORD(&settings->args, "%s", dialect->export_option);
    if (dialect->launcher->syntax == &rw_hydra_syntax) {
        RW_ADD_WORD(&settings->args, "%s", change->variable);
        RW_ADD_WORD(&settings->args, "%s", change->value);
        return;
    }
    rw_words *words = dialect->export_option ? &settings->args : &settings->env;
    RW_ADD_WORD(words, "%s=%s", change->variable, change->value);
}

static void add_options(const char *options, struct rw_settings *settings)
{
    for (size_t length; *options; options += length + (options[length] == ' ')) {
        length = strcspn(options, " ");
        bool is_variable = *options != '-' && memchr(options, '=', length);
        rw_words *words = is_variable ? &settings->env : &settings->args;
        RW_ADD_WORD(words, "%.*s", (int)length, options);
    }
}

static struct rw_settings settings_for(const struct dialect *dialect,
                                       const struct rw_change *change,
                                       const struct rw_seating *seating)
{
    struct rw_settings settings = {0};
    if (change->ranks_per_node)
        dialect->launcher->plain(change->policy, seating, &settings);
    /* Every Intel MPI takes this spelling, also those from before Hydra. */
    if (change->ranks_per_node && dialect->launcher == &rw_intel_mpi) {
        free(settings.args.items[0]);
        settings.args.items[0] = rw_format("-perhost");
    }
    if (change->cores)
        dialect->bind(change, &settings);
    if (change->variable)
        add_variable(dialect, change, &settings);
    if (change->options)
        add_options(change->options, &settings);
    return settings;
}

static void keep_hosts(const struct rw_launch_request *request, rw_words *command)
{
    (void)request, (void)command;
}

static bool keeps_parameter(const char *name)
{
    (void)name;
    return false;
}

/* Options that are to stay must still be known to take a value. */
static char *keep_placement(struct rw_syntax *syntax)
{
    char *options = rw_format("%s%s", syntax->other_options, syntax->placement_options);
    syntax->other_options = options;
    syntax->placement_flags = syntax->placement_options = syntax->variables = NULL;
    syntax->sets_placement = keeps_parameter;
    return options;
}

/* Ranks may outnumber cores on any line that a finding gives. */
static char *replace_placement(struct rw_syntax *syntax, const char *more_options)
{
    char *options = rw_format("%s%s", syntax->placement_options, more_options);
    syntax->placement_options = options;
    if (syntax->programs == rw_open_mpi_5.syntax->programs)
        syntax->placement_flags = rw_open_mpi_4.syntax->placement_flags;
    return options;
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
    line_words line = recorded_line(profile, change->variable);
    if (!dialect || (dialect->launcher == &rw_cray && !cray_can(change, &line))) {
        free(line.items);
        return (rw_words){0};
    }
    struct rw_launcher launcher = *dialect->launcher;
    struct rw_syntax syntax = *launcher.syntax;
    char *options = change->ranks_per_node
                        ? replace_placement(&syntax, change->cores ? dialect->binding_options : "")
                        : keep_placement(&syntax);
    bool names_hosts = change->new_loads && launcher.name_nodes;
    launcher.syntax = &syntax;
    if (!names_hosts)
        launcher.name_nodes = keep_hosts;
    struct rw_seating seating = seating_for(profile, change->ranks_per_node);
    struct rw_launch launch = {.settings = settings_for(dialect, change, &seating)};
    rw_write_launch_line(&launcher,
                         &(struct rw_launch_request){&seating, .line = line.items,
                                                     .line_length = line.count, .profile = profile,
                                                     .other_hosts = names_hosts},
                         &launch);
    rw_settings_free(&launch.settings);
    rw_seating_free(&seating);
    free(options);
    free(line.items);
    return launch.command;
}
