/* The state of this process's recording, and the only way to its trace. */
#ifndef RW_RECORD_RECORDER_H
#define RW_RECORD_RECORDER_H

#include "base/speed.h"
#include "trace/writer.h"

#include <pthread.h>

enum rw_phase {
    RW_IDLE, /* before MPI starts */
    RW_RECORDING,
    RW_FINISHED, /* until MPI starts again, as sessions allow */
    RW_OFF,      /* for good: after a failure, and in a forked child */
};

struct rw_recorder {
    enum rw_phase phase;
    bool paused;
    /* A lock costs a tenth of a call, so each is skipped while only one thread can need it.
     * These never go back to false. */
    bool lock_tables, lock_writer;
    int32_t rank;
    uint64_t posts; /* receives posted so far; under the writer's lock */
    pthread_mutex_t tables_mutex, writer_mutex;
    struct rw_writer writer;
};

extern struct rw_recorder rw_recorder;

RW_INLINE bool rw_is_recording(void)
{
    return __atomic_load_n(&rw_recorder.phase, __ATOMIC_ACQUIRE) == RW_RECORDING;
}

RW_INLINE pthread_mutex_t *rw_lock_if(const bool *needed, pthread_mutex_t *mutex)
{
    if (!RW_RARELY(__atomic_load_n(needed, __ATOMIC_RELAXED)))
        return NULL;
    pthread_mutex_lock(mutex);
    return mutex;
}

/* Guards the tables of communicators, requests, modules and threads. Take it before the writer's.
 */
RW_INLINE pthread_mutex_t *rw_lock_tables(void)
{
    return rw_lock_if(&rw_recorder.lock_tables, &rw_recorder.tables_mutex);
}

RW_INLINE pthread_mutex_t *rw_lock_writer(void)
{
    return rw_lock_if(&rw_recorder.lock_writer, &rw_recorder.writer_mutex);
}

RW_INLINE void rw_unlock(pthread_mutex_t *held)
{
    if (RW_RARELY(held))
        pthread_mutex_unlock(held);
}

void rw_expect_threads(void);

/* Runs a writer call that uses `writer`, under the lock, and stops recording if it fails. */
#define RW_WRITE(call)                                  \
    do {                                                \
        pthread_mutex_t *held = rw_lock_writer();       \
        struct rw_writer *writer = &rw_recorder.writer; \
        if (rw_is_recording() && (call))                \
            rw_write_failed();                          \
        rw_unlock(held);                                \
    } while (0)

/* Says why, from errno, and stops recording. Needs the writer's lock. */
RW_APART void rw_write_failed(void) __attribute__((cold));
/* Stops recording, since carrying on would give wrong numbers. */
RW_APART void rw_stop(const char *cause) __attribute__((cold));
#define RW_NO_MEMORY "out of memory"

/* One line on standard error. */
void rw_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

#endif
