/* The switches that Slurm knows of. Each of these fills in a network that has only its name and
 * settings so far. */
#ifndef RW_NETWORK_SLURM_H
#define RW_NETWORK_SLURM_H

#include "network/network.h"
#include "profile/profile.h"

/* Positions follow the order in which the file names its nodes. A node or switch that is listed
 * under several switches hangs from the first. */
int rw_read_topology_conf(struct rw_network *network, const char *path, struct rw_error *error);

/* Whether every node of the run recorded a SLURM_TOPOLOGY_ADDR, and they show several switches. */
bool rw_has_recorded_switches(const struct rw_profile *profile);
/* Positions are the profile's node numbers. */
int rw_recorded_switches(struct rw_network *network, const struct rw_profile *profile,
                         struct rw_error *error);

#endif
