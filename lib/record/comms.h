/* The communicators and windows that the program holds, by handle. */
#ifndef RW_RECORD_COMMS_H
#define RW_RECORD_COMMS_H

#include "record/library.h"
#include "record/recorder.h"

struct rw_comm {
    struct rw_comm_definition definition;
    unsigned references; /* under the tables' lock; the rest never changes */
    int source_count, destination_count;
    int32_t *neighbors; /* as peers: the sources, then the destinations */
};

/* Set in the key of a window, whose handle might equal a communicator's. */
#define RW_WINDOW_KEY ((rw_word)1 << 63)

extern struct rw_map rw_comm_table;

/* A reference for rw_comm_release, or NULL for an unknown handle. */
RW_INLINE struct rw_comm *rw_comm_find(rw_word key)
{
    pthread_mutex_t *tables = rw_lock_tables();
    struct rw_comm *comm = (struct rw_comm *)(uintptr_t)rw_map_get(&rw_comm_table, key);
    if (comm)
        comm->references++;
    rw_unlock(tables);
    return comm;
}

RW_APART void rw_comm_destroy(struct rw_comm *comm);

RW_INLINE void rw_comm_release_locked(struct rw_comm *comm)
{
    if (comm && RW_RARELY(--comm->references == 0))
        rw_comm_destroy(comm);
}

RW_INLINE void rw_comm_release(struct rw_comm *comm)
{
    pthread_mutex_t *tables = comm ? rw_lock_tables() : NULL;
    rw_comm_release_locked(comm);
    rw_unlock(tables);
}

/* The peer that a rank argument names. */
RW_INLINE int32_t rw_comm_peer(const struct rw_comm *comm, int rank)
{
    if (rank == rw_mpi.abi.any_source)
        return RW_PEER_ANY;
    return rw_members_at(rw_comm_peers(&comm->definition), rank);
}

/* Numbers a described communicator, writes it to the trace, and binds the handle to it. */
void rw_comm_define(rw_word handle, struct rw_comm *comm);
void rw_comm_name(const struct rw_comm *comm, const char *name);
void rw_comm_bind(rw_word key, struct rw_comm *comm);
/* Does nothing if another thread has already been given the same handle for something new. */
void rw_comm_unbind(rw_word key, struct rw_comm *comm);

#endif
