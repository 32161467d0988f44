/* Runs one collective in each of its forms. */
#ifndef FORMS_H
#define FORMS_H

#include "scenario.h"

#include <stdlib.h>

#if HAS_MPI4
/* Two starts tell bytes counted at each from bytes counted once, but some MPIs survive only one. */
#define PERSISTENT(function, ...)                                \
    do {                                                         \
        int starts = getenv("START_ONCE") ? 1 : 2;               \
        MPI_Request persistent;                                  \
        CALL(function, __VA_ARGS__, MPI_INFO_NULL, &persistent); \
        for (int start = 0; start < starts; start++) {           \
            CALL(MPI_Start, &persistent);                        \
            CALL(MPI_Wait, &persistent, MPI_STATUS_IGNORE);      \
        }                                                        \
        CALL(MPI_Request_free, &persistent);                     \
    } while (0)
#else
#define PERSISTENT(function, ...) (void)0
#endif

#define NONBLOCKING(function, ...)                   \
    do {                                             \
        MPI_Request request;                         \
        CALL(function, __VA_ARGS__, &request);       \
        CALL(MPI_Wait, &request, MPI_STATUS_IGNORE); \
    } while (0)

#define EVERY_FORM(blocking, nonblocking, ...)           \
    do {                                                 \
        CALL(SIZED(blocking), __VA_ARGS__);              \
        NONBLOCKING(SIZED(nonblocking), __VA_ARGS__);    \
        PERSISTENT(SIZED(blocking##_init), __VA_ARGS__); \
    } while (0)

#endif
