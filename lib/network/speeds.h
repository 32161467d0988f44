/* A machine's speeds: the options' where they give them, and defaults for the rest. */
#ifndef RW_NETWORK_SPEEDS_H
#define RW_NETWORK_SPEEDS_H

#include "network/machine.h"

/* The machine must have its network. */
int rw_read_speeds(struct rw_machine *machine, const struct rw_machine_options *options,
                   struct rw_error *error);

#endif
