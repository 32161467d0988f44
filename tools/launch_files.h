/* The files that a launch line refers to. */
#ifndef RW_TOOLS_LAUNCH_FILES_H
#define RW_TOOLS_LAUNCH_FILES_H

#include "mapping/launcher.h"

/* Finds the agent for the request, makes the launch, and writes its files. Call rw_launch_free even
 * if it fails. */
int rw_launch_prepare(const struct rw_launcher *launcher, struct rw_launch_request request,
                      struct rw_launch *launch, struct rw_error *error);

#endif
