/* Gives every site its exact size again after a few have grown or shrunk. */
#ifndef RW_MAPPING_BALANCE_H
#define RW_MAPPING_BALANCE_H

#include "mapping/target.h"

void rw_balance(const struct rw_graph *graph, const struct rw_target *target, int32_t *site_of);

#endif
