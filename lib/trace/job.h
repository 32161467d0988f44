/* What a process can learn about its job from its launcher, without sending a message. */
#ifndef RW_TRACE_JOB_H
#define RW_TRACE_JOB_H

#include <stdint.h>

/* `rankwise run` passes its command to rank 0 in RANKWISE_LAUNCH, with this after each word. */
enum { RW_LAUNCH_WORD_END = 0x1F };

/* Each `rankwise run` adds a mark to this variable, which ranks store as the fact `run`. That is
 * how it tells its own trace from that of another job in the same directory. */
#define RW_RUN_VARIABLE "RANKWISE_RUN"

/* As `--launcher` names it, or NULL. */
const char *rw_job_launcher(void);
/* The rank in the job and on the node, or -1. */
int rw_job_rank(void);
int rw_job_local_rank(void);
/* The same in every rank of a job, and seldom in two jobs. */
uint64_t rw_job_key(void);

#endif
