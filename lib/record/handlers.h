/* The steps that rw_handlers is made of, each in the file named above it. */
#ifndef RW_RECORD_HANDLERS_H
#define RW_RECORD_HANDLERS_H

#include "record/call.h"

typedef void rw_step(struct rw_call *call);

/* lifecycle.c */
rw_step rw_after_init, rw_before_finalize, rw_then_finalize, rw_before_abort, rw_after_pcontrol;

/* point_to_point.c */
rw_step rw_after_send, rw_after_psend, rw_after_recv, rw_after_precv, rw_before_sendrecv,
    rw_after_sendrecv, rw_after_probe, rw_after_mprobe, rw_before_mrecv, rw_after_mrecv,
    rw_after_start;

/* completion.c */
rw_step rw_before_completion, rw_after_completion, rw_before_request_free;

/* collectives.c */
rw_step rw_after_collective;

/* one_sided.c */
rw_step rw_after_put, rw_after_get, rw_after_get_accumulate, rw_after_fetch_and_op,
    rw_after_compare_and_swap;

/* comm_calls.c */
rw_step rw_after_comm_dup, rw_after_comm_make, rw_after_comm_set_name, rw_after_win_create,
    rw_before_free, rw_after_free;

#endif
