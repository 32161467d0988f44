#include "made_machine.h"

#include "harness.h"

#include <stdio.h>

const char *scratch_file(const char *name, const char *text)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

int32_t made_machine(struct rw_machine *machine, struct rw_machine_options options)
{
    struct rw_error error;
    int32_t ranks = 0;
    ck_assert_msg(rw_machine_invent(machine, &ranks, &options, &error) == 0, "%s", error.message);
    return ranks;
}

static void shuffle(int32_t *values, int32_t count)
{
    for (int32_t i = count - 1; i > 0; i--) {
        int32_t other = (int32_t)random_below(i + 1), value = values[i];
        values[i] = values[other];
        values[other] = value;
    }
}

int32_t random_machine(struct rw_machine *machine)
{
    static const char *const networks[] = {
        "switch:7",        "torus:4x4",         "torus:5x3x2",      "torus:24",
        "torus:2x1x6",     "torus:21x2",        "mesh:4x5",         "mesh:26",
        "mesh:3x2x2x2",    "tree:3,3",          "tree:4,2,2",       "tree:2,5,2",
        "dragonfly:5,2,2", "dragonfly:3,4,2,2", "optical-mesh:5x4", NULL};
    const char *network = networks[random_below(RW_LENGTH(networks))];
    if (!network)
        network = scratch_file("uneven.conf",
                               "SwitchName=a Nodes=n[1-5]\nSwitchName=b Nodes=n[6-7]\n"
                               "SwitchName=c Nodes=n[8-13]\nSwitchName=d Nodes=m[1-3]\n"
                               "SwitchName=ab Switches=a,b\nSwitchName=top Switches=ab,c\n");
    static const char *const loads[] = {"1", "1", "2", "3"};
    int32_t ranks = made_machine(
        machine,
        (struct rw_machine_options){.network = network,
                                    .ties = random_below(2) ? "split" : "positive",
                                    .injection = random_below(3) ? NULL : "unlimited",
                                    .ranks_per_node = loads[random_below(RW_LENGTH(loads))]});
    shuffle(machine->positions, machine->nodes);
    if (random_below(2)) {
        machine->nodes = 2 + (int32_t)random_below(machine->nodes - 1);
        ranks = machine->nodes * machine->capacities[0];
    }
    shuffle(machine->node_of, ranks);
    return ranks;
}

struct rw_traffic random_traffic(int32_t ranks, uint64_t most_bytes)
{
    struct rw_traffic traffic = {.ranks = ranks};
    for (uint64_t flows = random_below(4 * ranks); flows--;)
        *RW_PUSH(&traffic.flows) =
            (struct rw_flow){(int32_t)random_below(ranks), (int32_t)random_below(ranks),
                             random_below(most_bytes), .messages = 1};
    for (uint64_t groups = random_below(3); groups--;) {
        struct rw_members members = {0};
        uint64_t one_in = 1 + random_below(3);
        for (int32_t rank = 0; rank < ranks; rank++)
            if (!rank || !random_below(one_in))
                ck_assert(rw_members_add(&members, rank));
        uint32_t group = rw_traffic_group(&traffic, &members);
        for (int32_t i = 0; i < members.size; i++)
            *RW_PUSH(&traffic.spreads) = (struct rw_spread){
                rw_members_at(&members, i), group, random_below(most_bytes), .messages = 1};
        rw_members_free(&members);
    }
    rw_traffic_settle(&traffic);
    return traffic;
}
