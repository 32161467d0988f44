/* Tells the kinds of source apart, and reads a run's files on all cores. Each thread has one file
 * open, and merges it when its turn comes, so memory stays flat and the result does not depend on
 * timing. */
#include "base/lines.h"
#include "profile/matrix_market.h"
#include "profile/merge.h"
#include "profile/rank_traffic.h"
#include "profile/source_lines.h"
#include "trace/directory.h"
#include "trace/reader.h"
#include "trace/runs.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_THREADS = 64 };

struct loading {
    const struct rw_run_folder *run;
    struct rw_merger merger;
    rw_progress_listener *listener;
    struct rw_error *error;
    bool failed;
    size_t next_to_read, next_to_merge;
    pthread_mutex_t mutex;
    pthread_cond_t merged;
};

struct file {
    char *path;
    uint32_t rank;
    int status;
    struct rw_error problem;
    struct rw_trace trace;
    rw_flow_list flows;
    rw_spread_list spreads;
};

static int merge_file(struct loading *loading, struct file *file)
{
    struct rw_profile *profile = loading->merger.profile;
    const struct rw_identity *identity = &file->trace.identity;
    if (file->status == RW_TRACE_TOO_NEW)
        return RW_FAIL(loading->error, "%s", file->problem.message);
    if (file->rank >= (uint32_t)profile->rank_count ||
        (!file->status &&
         (identity->rank != file->rank || identity->world_size != (uint32_t)profile->rank_count)))
        return RW_FAIL(loading->error,
                       "%s does not belong to this run of %d ranks: keep each run's files in a "
                       "folder of their own, under their own names",
                       file->path, profile->rank_count);
    if (file->status) {
        profile->ranks[file->rank].state = RW_RANK_DAMAGED;
        profile->ranks[file->rank].damage =
            rw_intern_text(&profile->strings, file->problem.message);
    } else {
        rw_merge_trace(&loading->merger, &file->trace, &file->flows, &file->spreads);
    }
    return 0;
}

static void *work(void *state)
{
    struct loading *loading = state;
    size_t total = loading->run->ranks.count;
    struct file file = {0};
    pthread_mutex_lock(&loading->mutex);
    while (!loading->failed && loading->next_to_read < total) {
        size_t index = loading->next_to_read++;
        pthread_mutex_unlock(&loading->mutex);
        file.rank = loading->run->ranks.items[index];
        file.path = rw_format(RW_RANK_PATH, loading->run->path, file.rank);
        file.status = rw_read_trace(file.path, &file.trace, NULL, NULL, &file.problem);
        rw_rank_traffic(&file.trace, &file.flows, &file.spreads);
        rw_merge_flows(&file.flows);

        pthread_mutex_lock(&loading->mutex);
        while (loading->next_to_merge != index)
            pthread_cond_wait(&loading->merged, &loading->mutex);
        loading->failed = loading->failed || merge_file(loading, &file);
        loading->next_to_merge++;
        if (loading->listener)
            loading->listener(loading->next_to_merge, total);
        pthread_cond_broadcast(&loading->merged);
        rw_trace_free(&file.trace);
        free(file.path);
    }
    pthread_mutex_unlock(&loading->mutex);
    free(file.flows.items);
    free(file.spreads.items);
    return NULL;
}

static void read_files(struct loading *loading)
{
    cpu_set_t allowed;
    size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) ? MOST_THREADS : (size_t)CPU_COUNT(&allowed);
    size_t wanted = RW_MIN(RW_MIN(cores, MOST_THREADS), loading->run->ranks.count), started = 0;
    pthread_t threads[MOST_THREADS];
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, work, loading) == 0)
        started++;
    work(loading);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int load_run(const struct rw_run_folder *run, struct rw_profile *profile,
                    rw_progress_listener *listener, struct rw_error *error)
{
    if (!run->identity.world_size)
        return RW_FAIL(error, "%s", run->problem.message);
    profile->path = rw_intern_text(&profile->strings, run->path);
    profile->start_unix_ns = run->identity.start_unix_ns;
    profile->rank_count = profile->traffic.ranks = (int32_t)run->identity.world_size;
    profile->ranks = rw_allocate((size_t)profile->rank_count, sizeof *profile->ranks);
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        profile->ranks[rank].node = RW_NO_NODE;

    struct loading loading = {run,
                              {.profile = profile},
                              listener,
                              error,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .merged = PTHREAD_COND_INITIALIZER};
    read_files(&loading);
    rw_merger_free(&loading.merger);
    if (loading.failed)
        return -1;
    profile->complete = true;
    for (int32_t rank = 0; rank < profile->rank_count; rank++)
        profile->complete &= profile->ranks[rank].state == RW_RANK_FINISHED;
    rw_resolve_sites(profile);
    rw_traffic_settle(&profile->traffic);
    return 0;
}

static const struct text_source {
    bool (*recognises)(const char *first_line);
    int (*read)(const char *path, struct rw_profile *profile, struct rw_error *error);
} text_sources[] = {
    {rw_is_matrix_market, rw_read_matrix_market},
};

static int recognise(void *found, char *line, long number, struct rw_error *error)
{
    (void)number;
    (void)error;
    for (size_t i = 0; i < RW_LENGTH(text_sources); i++)
        if (text_sources[i].recognises(line))
            *(const struct text_source **)found = &text_sources[i];
    return 1;
}

static int load_file(const char *path, struct rw_profile *profile, struct rw_error *error)
{
    const struct text_source *source = NULL;
    struct rw_identity identity;
    if (rw_read_identity(path, &identity, error) == 0)
        return RW_FAIL(error, "%s is one rank's trace: name the directory that holds it", path);
    if (rw_read_lines(path, "", recognise, &source, error))
        return -1;
    if (!source)
        return RW_FAIL(error,
                       "%s is neither a trace directory nor a Matrix Market file, whose first line "
                       "starts with %%%%MatrixMarket",
                       path);
    return source->read(path, profile, error);
}

int rw_profile_load(const char *source, struct rw_profile *profile, rw_progress_listener *listener,
                    struct rw_error *error)
{
    *profile = (struct rw_profile){0};
    struct stat file;
    if (stat(source, &file) == 0 && S_ISREG(file.st_mode))
        return load_file(source, profile, error);
    rw_run_list runs;
    if (rw_find_runs(source, &runs, error))
        return -1;
    if (!runs.count)
        return RW_FAIL(
            error,
            "%s holds no rankwise trace: record one with 'rankwise run -o DIR -- mpirun ...'",
            source);
    profile->other_runs = runs.count - 1;
    int status = load_run(&runs.items[runs.count - 1], profile, listener, error);
    rw_run_list_free(&runs);
    return status;
}
