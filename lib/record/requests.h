/* The requests and matched messages that are in flight, by handle. */
#ifndef RW_RECORD_REQUESTS_H
#define RW_RECORD_REQUESTS_H

#include "record/comms.h"
#include "record/message.h"

/* Set in the key of a matched message, whose handle might equal a request's. */
#define RW_MATCHED_KEY ((rw_word)1 << 63)

struct rw_request {
    struct rw_origin origin;
    struct rw_message message; /* a send, a post, a collective, or one with no role */
    uint64_t post;             /* what rw_emit returned for the post */
    struct rw_comm *comm;      /* a reference, to translate the source of a wildcard receive */
    bool persistent, active;
    bool sized; /* the receive's status has no count, and `message` has the size */
    RW_ARRAY(struct rw_message) on_start;
};

/* Takes over what the request owns. */
void rw_request_add(rw_word key, const struct rw_request *request);
/* Frees what a request owns. */
void rw_request_release(struct rw_request *request);

/* MPI may give a handle to another thread between completing a request and our hearing of it.
 * A mark taken before the call tells the two apart. */
uint64_t rw_requests_mark(void);

/* The newest request with this key, or NULL. Needs the tables' lock. Only the thread that holds
 * the handle may go on using a persistent request once the lock is released. */
struct rw_request *rw_request_find(rw_word key, uint64_t mark);
/* Moves the request out of the table. Needs the tables' lock. */
bool rw_request_take(rw_word key, uint64_t mark, struct rw_request *taken);

#endif
