/* Trees of any shape, from whatever describes their switches. */
#ifndef RW_NETWORK_TREE_H
#define RW_NETWORK_TREE_H

#include "network/network.h"

enum { RW_NO_SWITCH = -1 };

/* `parent_of` has no cycle, and RW_NO_SWITCH for a top switch; several of those are joined by one
 * more. A switch's link up carries as much as the nodes below it can send, over the network's
 * taper, and at least as much as one of them can. */
int rw_tree_from_switches(struct rw_network *network, const int32_t *parent_of, size_t switches,
                          const int32_t *switch_of, size_t nodes, struct rw_error *error);

#endif
