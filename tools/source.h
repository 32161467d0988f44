/* The SOURCE operand and the MACHINE options that several subcommands take. */
#ifndef RW_TOOLS_SOURCE_H
#define RW_TOOLS_SOURCE_H

#include "command.h"
#include "network/machine.h"

/* clang-format off */
#define RW_MACHINE_OPTIONS(machine) \
    {"network", 0, "switch:NODES", "cost the traffic on this network instead of the recorded nodes", &(machine)->network}, \
    {"ranks-per-node", 0, "N", "put this many ranks on each node", &(machine)->ranks_per_node}, \
    {"placement", 0, "POLICY", "start from block or round-robin placement", &(machine)->placement}, \
    {"bandwidth", 0, "RATE", "of each link, such as 100Gbit (the default) or 12.5GB", &(machine)->bandwidth}, \
    {"latency", 0, "TIME", "of a message between nodes, such as 1.5us (the default)", &(machine)->latency}
/* clang-format on */

/* Shows progress on a terminal, and says which run it chose if there are several.
 * Call rw_profile_free even if it fails. */
int rw_load_source(const char *source, struct rw_profile *profile, struct rw_error *error);
/* The shell line for another subcommand on the same run and machine. The caller frees it. */
char *rw_command_for(const char *subcommand, const char *source, const struct rw_profile *profile,
                     struct rw_machine_options machine);

#endif
