/* Runs one named scenario of a test program, and keeps the program's own tally of its calls. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <mpi.h>
#include <stddef.h>

/* Open MPI 5 has all of MPI 4 but the large counts, and so still reports version 3. */
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI4 1
#else
#define HAS_MPI4 0
#endif

/* Built with LARGE_COUNT, the same scenarios use the large-count forms. */
#ifdef LARGE_COUNT
#define SIZED(function) function##_c
typedef MPI_Count element_count;
typedef MPI_Aint displacement;
#else
#define SIZED(function) function
typedef int element_count;
typedef int displacement;
#endif

#define WORLD MPI_COMM_WORLD

#define EXPECT(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))

/* Tallies a call and gives its error code. The second step lets SIZED expand first. */
#define TRY(function, ...) TRY_EXPANDED(function, __VA_ARGS__)
#define TRY_EXPANDED(function, ...) (tally(#function, 1), function(__VA_ARGS__))

/* Tallies a call that must succeed. */
#define CALL(function, ...) EXPECT(TRY(function, __VA_ARGS__) == MPI_SUCCESS)

struct scenario {
    const char *name;
    void (*play)(void);
};

extern int world_rank;
extern int world_size;

/* Plays the scenario that argv[1] names, between MPI_Init and MPI_Finalize. A null name ends the
 * table. Any level above MPI_THREAD_SINGLE is asked of MPI_Init_thread instead. */
int play_scenario(int argc, char **argv, const struct scenario *table, int thread_level);

/* Adds to a named total, from any thread. The name must outlive the program. */
void tally(const char *name, long amount);

/* Leaves the totals in the working directory, where the test sums them over the ranks. */
void save_tally(void);

_Noreturn void give_up(const char *file, int line, const char *condition);

/* The world with its ranks in the opposite order. */
MPI_Comm reversed_world(void);

/* Joins the world ranks below `boundary` to the rest. */
MPI_Comm split_intercommunicator(int boundary);

/* One MPI_Sendrecv of up to 4096 bytes from this rank to itself. */
void send_to_self(int bytes);

#endif
