/* What `rankwise run` and its agent on each node both do. */
#ifndef RW_TOOLS_AGENT_PRELOAD_H
#define RW_TOOLS_AGENT_PRELOAD_H

#define RW_FORWARD_PREFIX "OMPI_"

/* Adds the library to LD_PRELOAD, after those already there, unless it is among them. */
void rw_preload(const char *library);
/* The status that a shell gives for this errno. */
int rw_exec_failure_status(int cause);

#endif
