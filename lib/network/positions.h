/* Which of a network's nodes a job holds. */
#ifndef RW_NETWORK_POSITIONS_H
#define RW_NETWORK_POSITIONS_H

#include "network/machine.h"

/* Hosts in the order of a file, or of a network that names its own. A zeroed one is empty. */
struct rw_allocation {
    struct rw_intern hosts;
    RW_ARRAY(int32_t) positions;
};

/* Lines of "HOSTS POSITION", where the position is a number or a grid's coordinates, and a range
 * of hosts takes the positions from there on. On a network that names its hosts, a line needs only
 * the hosts. */
int rw_read_positions(struct rw_allocation *allocation, const char *path,
                      const struct rw_network *network, struct rw_error *error);
void rw_allocation_free(struct rw_allocation *allocation);

/* Gives each of the machine's nodes its position: by name if it has one and the allocation or the
 * network has names, and otherwise in order. `source` is the file that has the names. */
int rw_assign_positions(struct rw_machine *machine, const struct rw_allocation *allocation,
                        const char *source, struct rw_error *error);

#endif
