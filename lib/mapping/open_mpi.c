#include "mapping/open_mpi.h"

#include "mapping/mpirun_line.h"
#include "profile/node_topology.h"

#include <stdlib.h>
#include <string.h>

/* A rank's CPUs in hwloc's logical numbers, which are what a rankfile takes. */
struct slot {
    char *cores, *threads;
};

struct slots {
    struct slot *of_rank;
    bool split_cores; /* some rank has only part of a core */
    bool overlap;     /* some CPU has more than one rank */
};

/* Returns whether the CPUs are whole objects of this type. */
static bool logical_list(hwloc_topology_t topology, hwloc_obj_type_t type,
                         hwloc_const_cpuset_t cpus, char **list)
{
    hwloc_bitmap_t numbers = rw_need(hwloc_bitmap_alloc());
    bool whole = true;
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, type, object));) {
        hwloc_bitmap_set(numbers, object->logical_index);
        whole &= hwloc_bitmap_isincluded(object->cpuset, cpus);
    }
    whole &= !hwloc_bitmap_iszero(numbers);
    if (hwloc_bitmap_list_asprintf(list, numbers) < 0)
        rw_out_of_memory();
    hwloc_bitmap_free(numbers);
    return whole;
}

/* hwloc would allocate a bit for every number up to the largest in the list. */
static bool parse_cpus(const char *text, hwloc_bitmap_t cpus)
{
    enum { MOST_DIGITS = 5 };
    for (const char *at = text; at && *at; at++)
        if (strspn(at, "0123456789") > MOST_DIGITS || !strchr("0123456789,-", *at) ||
            (*at == '-' && (at == text || !strchr("0123456789", at[-1]))))
            return false;
    return text && hwloc_bitmap_list_sscanf(cpus, text) == 0;
}

static int number_node(const struct rw_launch_request *request, int32_t first_rank,
                       const int32_t *next_rank, struct slots *slots, struct rw_error *error)
{
    hwloc_topology_t topology;
    if (rw_node_topology(request->profile, request->seats[first_rank].node, &topology, error))
        return -1;
    hwloc_bitmap_t cpus = rw_need(hwloc_bitmap_alloc()), taken = rw_need(hwloc_bitmap_alloc());
    int status = 0;
    for (int32_t rank = first_rank; rank >= 0 && !status; rank = next_rank[rank]) {
        const struct rw_seat *seat = &request->seats[rank];
        if (!parse_cpus(seat->cpus, cpus) ||
            !logical_list(topology, HWLOC_OBJ_PU, cpus, &slots->of_rank[rank].threads))
            status = RW_FAIL(error, "the CPUs recorded on %s are not in that node's topology",
                             seat->host);
        slots->split_cores |=
            !logical_list(topology, HWLOC_OBJ_CORE, cpus, &slots->of_rank[rank].cores);
        slots->overlap |= hwloc_bitmap_intersects(taken, cpus);
        hwloc_bitmap_or(taken, taken, cpus);
    }
    hwloc_bitmap_free(cpus);
    hwloc_bitmap_free(taken);
    hwloc_topology_destroy(topology);
    return status;
}

static int number_slots(const struct rw_launch_request *request, struct slots *slots,
                        struct rw_error *error)
{
    int32_t ranks = request->profile->rank_count;
    int32_t *first = rw_allocate((size_t)request->nodes, sizeof *first),
            *next = rw_allocate((size_t)ranks, sizeof *next);
    for (int32_t rank = ranks - 1; rank >= 0; rank--) {
        next[rank] = first[request->seats[rank].node] - 1;
        first[request->seats[rank].node] = rank + 1;
    }
    int status = 0;
    for (int32_t node = 0; node < request->nodes && !status; node++)
        status = number_node(request, first[node] - 1, next, slots, error);
    free(first);
    free(next);
    return status;
}

/* On a machine that was only described, ranks take a core each on the allocation's nth host. */
static int write_rankfile(const struct rw_launch_request *request, FILE *file, struct slots *slots,
                          struct rw_error *error)
{
    int32_t ranks = request->profile->rank_count;
    *slots = (struct slots){.of_rank = rw_allocate((size_t)ranks, sizeof *slots->of_rank)};
    int status = request->seats[0].host ? number_slots(request, slots, error) : 0;
    for (int32_t rank = 0; rank < ranks; rank++) {
        const struct rw_seat *seat = &request->seats[rank];
        struct slot *slot = &slots->of_rank[rank];
        if (!status && seat->host)
            fprintf(file, "rank %d=%s slot=%s\n", rank, seat->host,
                    slots->split_cores ? slot->threads : slot->cores);
        else if (!status)
            fprintf(file, "rank %d=+n%d slot=%d\n", rank, seat->node, seat->local_rank);
        free(slot->cores);
        free(slot->threads);
    }
    free(slots->of_rank);
    return status;
}

int rw_prepare_open_mpi_4(const struct rw_launch_request *request, FILE *file,
                          struct rw_launch *launch, struct rw_error *error)
{
    struct slots slots;
    if (write_rankfile(request, file, &slots, error))
        return -1;
    RW_ADD_WORD(&launch->args, "--rankfile");
    RW_ADD_WORD(&launch->args, "%s", request->path);
    if (slots.split_cores)
        RW_ADD_WORD(&launch->args, "--use-hwthread-cpus");
    rw_mpirun_line(request, launch);
    return 0;
}

int rw_prepare_open_mpi_5(const struct rw_launch_request *request, FILE *file,
                          struct rw_launch *launch, struct rw_error *error)
{
    struct slots slots;
    if (strpbrk(request->path, ":,"))
        return RW_FAIL(
            error,
            "Open MPI 5 cannot take a colon or comma in a rankfile's name: choose another with -o");
    if (write_rankfile(request, file, &slots, error))
        return -1;
    RW_ADD_WORD(&launch->args, "--map-by");
    RW_ADD_WORD(&launch->args, "rankfile:FILE=%s%s%s", request->path,
                slots.split_cores ? ":HWTCPUS" : "", slots.overlap ? ":OVERSUBSCRIBE" : "");
    if (slots.overlap) {
        RW_ADD_WORD(&launch->args, "--bind-to");
        RW_ADD_WORD(&launch->args, "%s:overload-allowed", slots.split_cores ? "hwthread" : "core");
    }
    rw_mpirun_line(request, launch);
    return 0;
}
