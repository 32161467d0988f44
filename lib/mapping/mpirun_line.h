/* Rewrites the recorded mpirun line of Open MPI for a new placement. */
#ifndef RW_MAPPING_MPIRUN_LINE_H
#define RW_MAPPING_MPIRUN_LINE_H

#include "mapping/launcher.h"

/* Fills in the command from the args. It keeps the recorded options except those about placement.
 * Where no mpirun line was recorded, it is made up from each rank's own command. */
void rw_mpirun_line(const struct rw_launch_request *request, struct rw_launch *launch);

#endif
