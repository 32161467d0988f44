/* The MPI functions that a trace can name, and what kind of thing each does. */
#ifndef RW_TRACE_FUNCTIONS_H
#define RW_TRACE_FUNCTIONS_H

#include <stdint.h>

enum rw_shape {
    RW_TIMED,
    RW_ON_COMM,
    RW_FILE_IO,
    RW_INIT,
    RW_FINALIZE,
    RW_SESSION_INIT,
    RW_SESSION_FINALIZE,
    RW_ABORT,
    RW_PCONTROL,
    RW_SEND,
    RW_RECV,
    RW_SENDRECV,
    RW_SENDRECV_REPLACE,
    RW_PROBE,
    RW_IPROBE,
    RW_MPROBE,
    RW_IMPROBE,
    RW_MRECV,
    RW_PSEND,
    RW_PRECV,
    RW_PARRIVED,
    RW_START,
    RW_STARTALL,
    RW_REQUEST_FREE,
    RW_WAIT,
    RW_WAITANY,
    RW_WAITALL,
    RW_WAITSOME,
    RW_TEST,
    RW_TESTANY,
    RW_TESTALL,
    RW_TESTSOME,
    RW_BARRIER,
    RW_BCAST,
    RW_GATHER,
    RW_GATHERV,
    RW_SCATTER,
    RW_SCATTERV,
    RW_ALLGATHER,
    RW_ALLGATHERV,
    RW_ALLTOALL,
    RW_ALLTOALLV,
    RW_ALLTOALLW,
    RW_REDUCE,
    RW_ALLREDUCE,
    RW_REDUCE_SCATTER,
    RW_REDUCE_SCATTER_BLOCK,
    RW_SCAN,
    RW_EXSCAN,
    RW_NEIGHBOR_ALLGATHER,
    RW_NEIGHBOR_ALLGATHERV,
    RW_NEIGHBOR_ALLTOALL,
    RW_NEIGHBOR_ALLTOALLV,
    RW_NEIGHBOR_ALLTOALLW,
    RW_COMM_DUP,
    RW_COMM_DERIVE,
    RW_COMM_ARRANGE,
    RW_COMM_MAKE,
    RW_COMM_SPAWN,
    RW_COMM_SET_NAME,
    RW_COMM_FREE,
    RW_WIN_CREATE,
    RW_WIN_ALLOCATE,
    RW_WIN_CREATE_DYNAMIC,
    RW_WIN_FREE,
    RW_PUT,
    RW_GET,
    RW_ACCUMULATE,
    RW_GET_ACCUMULATE,
    RW_FETCH_AND_OP,
    RW_COMPARE_AND_SWAP,
    RW_WIN_SYNC_1,
    RW_WIN_SYNC_2,
    RW_WIN_SYNC_3,
    RW_WIN_SYNC_RANK,
    RW_WIN_LOCK,
    RW_WIN_TEST,
    RW_SHAPE_COUNT
};

enum rw_form {
    RW_NONBLOCKING = 1, /* its last argument receives a request */
    RW_PERSISTENT = 2,  /* likewise, and nothing moves until the request is started */
    RW_LARGE = 4,       /* counts are 64 bits wide */
    RW_PEEKING = 8,     /* tests requests without freeing them */
    RW_FREQUENT = 16,   /* worth a faster wrapper */
};

enum rw_function_id {
#define F(name, arity, shape, form) RW_MPI_##name,
#include "trace/functions.def"
    RW_FUNCTION_COUNT
};

struct rw_function {
    const char *name;
    uint8_t arity, shape, form;
};

extern const struct rw_function rw_functions[RW_FUNCTION_COUNT];

#endif
