#include "network/positions.h"

#include "base/host_names.h"
#include "base/host_ranges.h"
#include "base/lines.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct rw_allocation *allocation;
    const struct rw_network *network;
    struct rw_host_index named;
    bool *taken;
    long next; /* the position of the line's next host, or -1 to find it by name */
};

static int add_host(void *context, const char *host, struct rw_error *error)
{
    struct reading *reading = context;
    struct rw_allocation *allocation = reading->allocation;
    int32_t named = RW_NO_HOST;
    if (reading->next < 0 && rw_find_host(&reading->named, host, &named, error))
        return RW_FAIL(error, "%s: write it as the network does", error->message);
    long position = reading->next < 0 ? named : reading->next++;
    if (position < 0)
        return RW_FAIL(error,
                       reading->network->hosts.keys.count ? "the network has no host %s"
                                                          : "%s needs a position after it",
                       host);
    if (position >= reading->network->nodes)
        return RW_FAIL(error, "%s would be at %ld, and the network's positions end at %d", host,
                       position, reading->network->nodes - 1);
    size_t number = rw_intern(&allocation->hosts, host, strlen(host));
    if (number < allocation->positions.count)
        return allocation->positions.items[number] == position
                   ? 0
                   : RW_FAIL(error, "%s already has another position", host);
    if (reading->taken[position])
        return RW_FAIL(error, "%s is at position %ld, which another host has", host, position);
    reading->taken[position] = true;
    *RW_PUSH(&allocation->positions) = (int32_t)position;
    return 0;
}

static int read_position(const struct rw_network *network, char *text, long *position,
                         struct rw_error *error)
{
    char *words[RW_MOST_DIMENSIONS + 1];
    int count = 0;
    for (char *word; count <= RW_MOST_DIMENSIONS && (word = strsep(&text, " \t,()"));)
        if (*word)
            words[count++] = word;
    *position = -1;
    if (count < 2)
        return count ? rw_parse_count(words[0], 0, network->nodes - 1, position, error) : 0;
    if (count != network->dimensions)
        return RW_FAIL(error, "a position is one number, or one for each dimension of a grid");
    for (*position = 0; count--;) {
        long coordinate;
        if (rw_parse_count(words[count], 0, network->extents[count] - 1, &coordinate, error))
            return -1;
        *position = *position * network->extents[count] + coordinate;
    }
    return 0;
}

static int read_line(void *context, char *line, long number, struct rw_error *error)
{
    (void)number;
    struct reading *reading = context;
    const char *hosts = rw_next_word(&line);
    if (read_position(reading->network, line, &reading->next, error))
        return -1;
    return rw_expand_hosts(hosts, add_host, reading, error);
}

int rw_read_positions(struct rw_allocation *allocation, const char *path,
                      const struct rw_network *network, struct rw_error *error)
{
    struct reading reading = {allocation, network, rw_index_hosts(&network->hosts),
                              .taken = rw_allocate((size_t)network->nodes, sizeof(bool))};
    int status = rw_read_lines(path, "#", read_line, &reading, error);
    rw_host_index_free(&reading.named);
    free(reading.taken);
    if (!status && !allocation->positions.count)
        return RW_FAIL(error, "%s names no hosts: it needs lines such as 'node7 12'", path);
    return status;
}

void rw_allocation_free(struct rw_allocation *allocation)
{
    rw_intern_free(&allocation->hosts);
    free(allocation->positions.items);
}

int rw_assign_positions(struct rw_machine *machine, const struct rw_allocation *allocation,
                        const char *source, struct rw_error *error)
{
    bool listed = allocation->positions.count;
    const struct rw_intern *hosts = listed ? &allocation->hosts : &machine->network.hosts;
    bool has_names = hosts->keys.count;
    bool *taken = rw_allocate((size_t)machine->network.nodes, sizeof *taken);
    machine->positions = rw_allocate((size_t)machine->nodes, sizeof *machine->positions);
    machine->positions_known = listed || (has_names && machine->recorded_nodes);
    int status = rw_match_hosts(hosts, machine->hosts, machine->nodes, machine->positions, error);
    if (status)
        rw_error_set(error, "%s: %s: name hosts as the job does, there or with --positions", source,
                     error->message);
    for (int32_t node = 0; !status && node < machine->nodes; node++) {
        const char *host = machine->hosts[node];
        int32_t number = has_names && host ? machine->positions[node] : node;
        if (number < 0 || taken[number]) {
            status = RW_FAIL(error,
                             "%s has no place of its own for the job's host %s: give it one with "
                             "--positions, or take nodes in order with --ranks-per-node",
                             source, host);
            break;
        }
        taken[number] = true;
        machine->positions[node] = listed ? allocation->positions.items[number] : number;
        if (has_names && !host)
            machine->hosts[node] =
                rw_intern_text(&machine->strings, hosts->keys.items[number].bytes);
    }
    free(taken);
    return status;
}
