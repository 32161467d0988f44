/* Rankfiles, and the mpirun lines that use them. */
#ifndef RW_MAPPING_OPEN_MPI_H
#define RW_MAPPING_OPEN_MPI_H

#include "mapping/launcher.h"

int rw_prepare_open_mpi_4(const struct rw_launch_request *request, FILE *file,
                          struct rw_launch *launch, struct rw_error *error);
int rw_prepare_open_mpi_5(const struct rw_launch_request *request, FILE *file,
                          struct rw_launch *launch, struct rw_error *error);

#endif
