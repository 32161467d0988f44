/* Where traces go: DIRECTORY/job-KEY-RANKS/rank-N.rwt, with a folder for each run. */
#ifndef RW_TRACE_DIRECTORY_H
#define RW_TRACE_DIRECTORY_H

#include "base/error.h"
#include "trace/format.h"

#define RW_DEFAULT_DIRECTORY "rankwise-trace"
#define RW_RUN_PREFIX "job-"
#define RW_RANK_PREFIX "rank-"
#define RW_RANK_SUFFIX ".rwt"
/* Takes a run's folder and a rank. */
#define RW_RANK_PATH "%s/" RW_RANK_PREFIX "%u" RW_RANK_SUFFIX

enum { RW_RUN_NAME_SIZE = 32 };

/* How the name of the folder starts that this process's job records into. */
void rw_run_name(char name[RW_RUN_NAME_SIZE]);
/* Makes the directory and its parents. -1 with errno on failure. */
int rw_make_directories(const char *path);
/* Returns a new file's descriptor. It never opens an existing file. */
int rw_create_rank_file(const char *directory, const struct rw_identity *identity,
                        struct rw_error *error);

#endif
