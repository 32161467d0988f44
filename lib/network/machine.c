#include "network/machine.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const double default_bandwidth = 100e9 / 8, default_latency = 1.5e-6;

static int in_option(const char *name, struct rw_error *error)
{
    return RW_FAIL(error, "--%s: %s", name, error->message);
}

static int read_speeds(struct rw_machine *machine, const struct rw_machine_options *options,
                       struct rw_error *error)
{
    machine->bandwidth = default_bandwidth;
    machine->latency = default_latency;
    machine->bandwidth_given = options->bandwidth;
    machine->latency_given = options->latency;
    if (options->bandwidth && rw_parse_bandwidth(options->bandwidth, &machine->bandwidth, error))
        return in_option("bandwidth", error);
    if (options->latency && rw_parse_duration(options->latency, &machine->latency, error))
        return in_option("latency", error);
    return 0;
}

/* What is not given stays 0, or RW_POLICY_UNKNOWN. */
struct layout {
    long nodes, per_node;
    enum rw_policy policy;
};

static int read_layout(const struct rw_machine_options *options, struct layout *layout,
                       struct rw_error *error)
{
    static const char prefix[] = "switch:";
    *layout = (struct layout){.policy = RW_POLICY_UNKNOWN};
    if (options->network && strncasecmp(options->network, prefix, strlen(prefix)) != 0)
        return RW_FAIL(error, "--network: '%s' is not switch:NODES", options->network);
    if (options->network &&
        rw_parse_count(options->network + strlen(prefix), 1, RW_MAX_RANKS, &layout->nodes, error))
        return in_option("network", error);
    if (options->ranks_per_node &&
        rw_parse_count(options->ranks_per_node, 1, RW_MAX_RANKS, &layout->per_node, error))
        return in_option("ranks-per-node", error);
    for (enum rw_policy policy = 0; options->placement && policy < RW_POLICY_CUSTOM; policy++)
        if (strcasecmp(options->placement, rw_policy_names[policy]) == 0)
            layout->policy = policy;
    if (options->placement && layout->policy == RW_POLICY_UNKNOWN)
        return RW_FAIL(error, "--placement: '%s' is not block or round-robin", options->placement);
    return 0;
}

static int use_recorded_nodes(struct rw_machine *machine, const struct rw_profile *profile,
                              enum rw_policy policy, struct rw_error *error)
{
    int32_t ranks = profile->rank_count;
    machine->nodes = (int32_t)profile->nodes.count;
    machine->recorded_nodes = true;
    machine->recorded_placement = policy == RW_POLICY_UNKNOWN;
    for (int32_t rank = 0; rank < ranks; rank++) {
        machine->node_of[rank] = profile->ranks[rank].node;
        if (machine->node_of[rank] == RW_NO_NODE && !machine->recorded_placement)
            return RW_FAIL(
                error,
                "--placement needs --ranks-per-node here, because rank %d's node is not known",
                rank);
    }
    if (!machine->recorded_placement) {
        int32_t *loads = rw_node_loads(machine->node_of, ranks, machine->nodes);
        rw_place(policy, loads, machine->nodes, machine->node_of);
        free(loads);
    }
    return 0;
}

static int use_equal_nodes(struct rw_machine *machine, int32_t ranks, struct layout layout,
                           struct rw_error *error)
{
    if (!layout.per_node)
        layout.per_node = (ranks + layout.nodes - 1) / layout.nodes;
    long needed = (ranks + layout.per_node - 1) / layout.per_node;
    if (layout.nodes && needed > layout.nodes)
        return RW_FAIL(error, "%d ranks at %ld a node need %ld nodes, and the network has %ld",
                       ranks, layout.per_node, needed, layout.nodes);
    machine->nodes = (int32_t)needed;
    for (int32_t rank = 0; rank < ranks; rank++)
        machine->node_of[rank] =
            (int32_t)(layout.policy == RW_POLICY_ROUND_ROBIN ? rank % needed
                                                             : rank / layout.per_node);
    return 0;
}

/* A run on one host says nothing about how it would spread over a network. */
static bool fits_recording(struct layout layout, const struct rw_profile *profile)
{
    long recorded = (long)profile->nodes.count;
    return !layout.per_node &&
           (!layout.nodes || layout.nodes == recorded || (recorded > 1 && layout.nodes > recorded));
}

int rw_machine_make(struct rw_machine *machine, const struct rw_profile *profile,
                    const struct rw_machine_options *options, struct rw_error *error)
{
    *machine = (struct rw_machine){0};
    struct layout layout;
    if (read_speeds(machine, options, error) || read_layout(options, &layout, error))
        return -1;
    machine->node_of = rw_allocate((size_t)profile->rank_count, sizeof *machine->node_of);
    if (fits_recording(layout, profile)
            ? use_recorded_nodes(machine, profile, layout.policy, error)
            : use_equal_nodes(machine, profile->rank_count, layout, error))
        return -1;
    machine->policy = rw_recognise_policy(machine->node_of, profile->rank_count, machine->nodes);
    return 0;
}

void rw_machine_free(struct rw_machine *machine)
{
    free(machine->node_of);
}
