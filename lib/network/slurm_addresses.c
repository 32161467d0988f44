/* SLURM_TOPOLOGY_ADDR is a node's path from the top switch: "top.leaf.node". */
#include "network/slurm.h"
#include "network/tree.h"

#include <stdlib.h>
#include <string.h>

static const char **node_addresses(const struct rw_profile *profile)
{
    const char **addresses = rw_allocate(profile->nodes.count, sizeof *addresses);
    for (const struct rw_rank *rank = profile->ranks; rank < profile->ranks + profile->rank_count;
         rank++)
        if (rank->node != RW_NO_NODE && rank->switch_path)
            addresses[rank->node] = rank->switch_path;
    return addresses;
}

/* The length of the switches' part, with its last dot. A host's name may have dots of its own. */
static size_t switches_length(const char *address, const char *host)
{
    size_t length = strlen(address), tail = strlen(host);
    if (tail <= length && !strcmp(address + length - tail, host) &&
        (tail == length || address[length - tail - 1] == '.'))
        return length - tail;
    const char *dot = strrchr(address, '.');
    return dot ? (size_t)(dot + 1 - address) : 0;
}

bool rw_has_recorded_switches(const struct rw_profile *profile)
{
    const char **addresses = node_addresses(profile);
    struct rw_intern leaves = {0};
    bool all = true;
    for (size_t node = 0; all && node < profile->nodes.count; node++) {
        const char *address = addresses[node];
        size_t length = address ? switches_length(address, profile->nodes.items[node].host) : 0;
        if ((all = length > 0))
            rw_intern(&leaves, address, length);
    }
    bool several = leaves.keys.count > 1;
    rw_intern_free(&leaves);
    free(addresses);
    return all && several;
}

int rw_recorded_switches(struct rw_network *network, const struct rw_profile *profile,
                         struct rw_error *error)
{
    const char **addresses = node_addresses(profile);
    int32_t *switch_of = rw_allocate(profile->nodes.count, sizeof *switch_of);
    RW_ARRAY(int32_t) parents = {0};
    struct rw_intern switches = {0};
    for (size_t node = 0; node < profile->nodes.count; node++) {
        const char *address = addresses[node], *host = profile->nodes.items[node].host;
        size_t length = switches_length(address, host);
        switch_of[node] = RW_NO_SWITCH;
        for (size_t end = 0, depth = 0; end < length && depth <= RW_MOST_LEVELS; end++) {
            /* Slurm leaves a name empty where a branch skips a level. */
            if (address[end] != '.' || (end + 1 < length && (!end || address[end - 1] == '.')))
                continue;
            size_t number = rw_intern(&switches, address, end);
            if (number == parents.count)
                *RW_PUSH(&parents) = switch_of[node];
            switch_of[node] = (int32_t)number;
            depth++;
        }
        rw_intern_text(&network->hosts, host);
    }
    int status = rw_tree_from_switches(network, parents.items, parents.count, switch_of,
                                       profile->nodes.count, error);
    rw_intern_free(&switches);
    free(parents.items);
    free(switch_of);
    free(addresses);
    return status;
}
