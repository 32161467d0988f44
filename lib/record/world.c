#include "record/world.h"

#include "base/array.h"
#include "record/library.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static RW_ARRAY(rw_word) open;

bool rw_world_enter(rw_word session)
{
    pthread_mutex_lock(&mutex);
    rw_word *entry = RW_TRY_PUSH(&open);
    if (entry)
        *entry = session;
    pthread_mutex_unlock(&mutex);
    return entry;
}

void rw_world_leave(rw_word session)
{
    pthread_mutex_lock(&mutex);
    RW_EACH (entry, &open) {
        if (*entry == session) {
            *entry = open.items[--open.count];
            break;
        }
    }
    pthread_mutex_unlock(&mutex);
}

bool rw_world_is_open(void)
{
    pthread_mutex_lock(&mutex);
    bool any = open.count;
    pthread_mutex_unlock(&mutex);
    return any;
}

bool rw_world_group(rw_word *group)
{
    pthread_mutex_lock(&mutex);
    bool any = open.count;
    rw_word session = any ? open.items[0] : RW_WORLD_MODEL;
    pthread_mutex_unlock(&mutex);
    if (session == RW_WORLD_MODEL)
        return any && rw_mpi.Comm_group(rw_mpi.abi.comm_world.value, group) == 0;
    return rw_mpi.Group_from_session_pset &&
           rw_mpi.Group_from_session_pset(session, "mpi://WORLD", group) == 0;
}
