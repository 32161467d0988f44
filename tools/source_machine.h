/* The machine for a SOURCE operand, whichever kind it is. */
#ifndef RW_TOOLS_SOURCE_MACHINE_H
#define RW_TOOLS_SOURCE_MACHINE_H

#include "network/machine.h"

/* Whether a --ranks-per-node only repeats how a job ran on several nodes. */
bool rw_ran_with(const struct rw_profile *profile, const char *ranks_per_node);
/* Like rw_machine_make, but such a --ranks-per-node keeps the recorded placement. A matrix does not
 * count messages, so unless the user gives a latency its traffic is costed by bytes alone. */
int rw_machine_for_source(struct rw_machine *machine, const struct rw_profile *profile,
                          const struct rw_machine_options *options, struct rw_error *error);

#endif
