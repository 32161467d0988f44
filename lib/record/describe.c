#include "record/describe.h"

#include "record/world.h"
#include "trace/functions.h"

#include <stdlib.h>

enum { LONGEST_OBJECT_NAME = 512 };

static bool list_members(rw_word group, int most, struct rw_members *members)
{
    int size = 0;
    rw_word world = 0;
    if (rw_mpi.Group_size(group, &size) || !rw_world_group(&world))
        return false;
    size = RW_MIN(size, most);
    int *ranks = calloc(2 * (size_t)size + 1, sizeof *ranks);
    bool listed = ranks;
    for (int i = 0; listed && i < size; i++)
        ranks[i] = i;
    listed = listed && rw_mpi.Group_translate_ranks(group, size, ranks, world, ranks + size) == 0;
    for (int i = 0; listed && i < size; i++)
        listed = rw_members_add(members, ranks[size + i] < 0 ? RW_PEER_OUTSIDE : ranks[size + i]);
    free(ranks);
    rw_mpi.Group_free(&world);
    return listed;
}

static bool query_members(int (*get_group)(rw_word, void *), rw_word handle, int most,
                          struct rw_members *members)
{
    rw_word group = 0;
    if (get_group(handle, &group))
        return false;
    bool listed = list_members(group, most, members);
    rw_mpi.Group_free(&group);
    return listed;
}

static bool allocate_neighbors(struct rw_comm *comm, int sources, int destinations)
{
    comm->source_count = sources;
    comm->destination_count = destinations;
    comm->neighbors = calloc((size_t)sources + (size_t)destinations + 1, sizeof *comm->neighbors);
    return comm->neighbors;
}

static bool query_cart(rw_word handle, struct rw_comm *comm)
{
    int count;
    if (rw_mpi.Cartdim_get(handle, &count) || !allocate_neighbors(comm, 2 * count, 2 * count))
        return false;
    int32_t *sources = comm->neighbors, *destinations = sources + 2 * count;
    for (int i = 0; i < count; i++)
        if (rw_mpi.Cart_shift(handle, i, 1, &sources[2 * i], &sources[2 * i + 1]))
            return false;
    memcpy(destinations, sources, 2 * (size_t)count * sizeof *sources);

    struct rw_cart *cart = &comm->definition.cart;
    int periods[RW_MAX_CART_DIMS], coordinates[RW_MAX_CART_DIMS];
    if (!count || count > RW_MAX_CART_DIMS)
        return true;
    if (rw_mpi.Cart_get(handle, count, cart->extents, periods, coordinates))
        return false;
    cart->dimensions = (uint32_t)count;
    for (int i = 0; i < count; i++)
        cart->periodic |= (uint32_t)(periods[i] != 0) << i;
    return true;
}

static bool query_graph(rw_word handle, struct rw_comm *comm)
{
    int own = comm->definition.own_index, count;
    return !rw_mpi.Graph_neighbors_count(handle, own, &count) &&
           allocate_neighbors(comm, count, count) &&
           !rw_mpi.Graph_neighbors(handle, own, count, comm->neighbors) &&
           !rw_mpi.Graph_neighbors(handle, own, count, comm->neighbors + count);
}

static bool query_dist_graph(rw_word handle, struct rw_comm *comm)
{
    int in, out, weighted;
    if (rw_mpi.Dist_graph_neighbors_count(handle, &in, &out, &weighted) ||
        !allocate_neighbors(comm, in, out))
        return false;
    int *weights = calloc((size_t)in + (size_t)out + 1, sizeof *weights);
    bool found = weights && !rw_mpi.Dist_graph_neighbors(handle, in, comm->neighbors, weights, out,
                                                         comm->neighbors + in, weights + in);
    free(weights);
    return found;
}

static bool query_topology(rw_word handle, struct rw_comm *comm)
{
    int kind;
    if (rw_mpi.Topo_test(handle, &kind) || (kind == rw_mpi.abi.cart && !query_cart(handle, comm)) ||
        (kind == rw_mpi.abi.graph && !query_graph(handle, comm)) ||
        (kind == rw_mpi.abi.dist_graph && !query_dist_graph(handle, comm)))
        return false;
    for (int i = 0; i < comm->source_count + comm->destination_count; i++)
        comm->neighbors[i] = rw_members_at(&comm->definition.members, comm->neighbors[i]);
    return true;
}

/* MPICH 5 can give a grid the group of its larger parent, so the size is asked separately. */
static bool query(rw_word handle, bool has_topology, struct rw_comm *comm)
{
    struct rw_comm_definition *definition = &comm->definition;
    int inter, size;
    if (rw_mpi.Comm_size(handle, &size) || rw_mpi.Comm_rank(handle, &definition->own_index) ||
        rw_mpi.Comm_test_inter(handle, &inter))
        return false;
    /* Translating a group takes Open MPI time in the square of its size. */
    if (handle == rw_mpi.abi.comm_world.value)
        return rw_members_add_world(&definition->members, size);
    return query_members(rw_mpi.Comm_group, handle, size, &definition->members) &&
           (inter
                ? query_members(rw_mpi.Comm_remote_group, handle, RW_MAX_RANKS, &definition->remote)
                : !has_topology || query_topology(handle, comm));
}

static bool copy(struct rw_comm *comm, const struct rw_comm *original)
{
    comm->definition.own_index = original->definition.own_index;
    comm->definition.cart = original->definition.cart;
    if (!allocate_neighbors(comm, original->source_count, original->destination_count))
        return false;
    for (int i = 0; i < comm->source_count + comm->destination_count; i++)
        comm->neighbors[i] = original->neighbors[i];
    return rw_members_copy(&comm->definition.members, &original->definition.members) &&
           rw_members_copy(&comm->definition.remote, &original->definition.remote);
}

static struct rw_comm *finish(struct rw_comm *comm, bool described)
{
    if (described) {
        comm->references = 1;
        RW_EACH (run, &rw_comm_peers(&comm->definition)->runs)
            if (run->index == 0)
                comm->first_run = *run;
        return comm;
    }
    if (comm)
        rw_comm_destroy(comm);
    rw_stop("cannot list the members of a communicator");
    return NULL;
}

struct rw_comm *rw_describe_comm(rw_word handle, bool has_topology)
{
    struct rw_comm *comm = calloc(1, sizeof *comm);
    return finish(comm, comm && query(handle, has_topology, comm));
}

struct rw_comm *rw_describe_duplicate(const struct rw_comm *original)
{
    struct rw_comm *comm = calloc(1, sizeof *comm);
    return finish(comm, comm && copy(comm, original));
}

void rw_adopt_comm(rw_word handle)
{
    struct rw_comm *comm = rw_describe_comm(handle, false);
    if (!comm)
        return;
    comm->definition.made_by = RW_MPI_Init;
    rw_comm_define(handle, comm);
    char name[LONGEST_OBJECT_NAME] = "";
    int length;
    if (rw_mpi.Comm_get_name(handle, name, &length) == 0 && *name)
        rw_comm_name(comm, name);
    rw_comm_release(comm);
}
