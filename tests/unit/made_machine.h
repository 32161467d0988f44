/* Machines and traffic for the network tests. */
#ifndef TESTS_UNIT_MADE_MACHINE_H
#define TESTS_UNIT_MADE_MACHINE_H

#include "network/machine.h"

/* Writes a file in the scratch directory. The path lasts until the next call. */
const char *scratch_file(const char *name, const char *text);
/* A full machine; returns its ranks. */
int32_t made_machine(struct rw_machine *machine, struct rw_machine_options options);
/* A small network of any kind, with the job on a random part of it and its ranks shuffled. */
int32_t random_machine(struct rw_machine *machine);
/* Settled flows and all-to-alls, of up to `most_bytes` each. */
struct rw_traffic random_traffic(int32_t ranks, uint64_t most_bytes);

#endif
