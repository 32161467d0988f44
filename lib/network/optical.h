/* The optical mesh: each row and each column is one channel, which has one sender at a time and is
 * heard by all its nodes. A message takes its sender's row and then its receiver's column. */
#ifndef RW_NETWORK_OPTICAL_H
#define RW_NETWORK_OPTICAL_H

#include "network/network.h"

/* The links that stand for the channels through a position. */
static inline int32_t rw_row_channel(const struct rw_network *network, int32_t position)
{
    return 2 * network->nodes + position / network->extents[0];
}

static inline int32_t rw_column_channel(const struct rw_network *network, int32_t position)
{
    return 2 * network->nodes + network->extents[1] + position % network->extents[0];
}

#endif
