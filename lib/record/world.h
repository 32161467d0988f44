/* The ways into MPI that are open: the world model, and any sessions. */
#ifndef RW_RECORD_WORLD_H
#define RW_RECORD_WORLD_H

#include "record/abi.h"

/* Stands for MPI_Init's way in. No session has this handle. */
#define RW_WORLD_MODEL ((rw_word)0)

/* False without memory. */
bool rw_world_enter(rw_word session);
void rw_world_leave(rw_word session);
bool rw_world_is_open(void);
/* A new group of all the job's ranks, for the caller to free. `group` must start as 0. */
bool rw_world_group(rw_word *group);

#endif
