/* Every way to make a communicator inside one job of four ranks. */
#include "scenario.h"

/* Sends `bytes` from the first rank to the last. Across an intercommunicator, the first rank is
 * the one of the group that holds world rank 0. */
static void use(MPI_Comm comm, int bytes)
{
    static char buffer[4096];
    if (comm == MPI_COMM_NULL)
        return;
    int inter, rank, size;
    MPI_Comm_test_inter(comm, &inter);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    int low = world_rank < 2;
    if (rank == 0 && (!inter || low))
        CALL(MPI_Send, buffer, bytes, MPI_BYTE, size - 1, 0, comm);
    if (rank == size - 1 && (!inter || !low))
        CALL(MPI_Recv, buffer, bytes, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
}

static MPI_Group group_of(int first, int second)
{
    MPI_Group everyone, pair;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 2, (int[]){first, second}, &pair);
    return pair;
}

static void duplicates(void)
{
    MPI_Comm reversed = reversed_world(), made, later;
    MPI_Request requests[2];
    CALL(MPI_Comm_dup, reversed, &made);
    MPI_Comm_set_name(made, "first name");
    MPI_Comm_set_name(made, "solver \"A\"");
    use(made, 1);
    CALL(MPI_Comm_dup, reversed, &made);
    use(made, 2);
    CALL(MPI_Comm_dup_with_info, reversed, MPI_INFO_NULL, &made);
    use(made, 4);
    CALL(MPI_Comm_idup, reversed, &made, &requests[0]);
    CALL(MPI_Comm_idup, WORLD, &later, &requests[1]);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    use(later, 8);
    use(made, 16);
}

static void subsets(void)
{
    MPI_Comm made;
    CALL(MPI_Comm_split, WORLD, world_rank % 2, -world_rank, &made);
    use(made, 1);
    CALL(MPI_Comm_split, WORLD, world_rank ? 0 : MPI_UNDEFINED, 0, &made);
    use(made, 2);
    CALL(MPI_Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, -world_rank, MPI_INFO_NULL, &made);
    use(made, 4);
    CALL(MPI_Comm_create, WORLD, group_of(2, 1), &made);
    use(made, 8);
    for (int i = 0; i < 2 && world_rank >= 2; i++) {
        CALL(MPI_Comm_create_group, WORLD, group_of(3, 2), 0, &made);
        use(made, 16);
    }
    /* The ranks have now made different numbers of calls on the world, yet must agree on this. */
    CALL(MPI_Comm_dup, WORLD, &made);
    use(made, 32);
}

static void topologies(void)
{
    MPI_Comm grid, made;
    CALL(MPI_Cart_create, WORLD, 3, (int[]){2, 1, 2}, (int[]){1, 0, 0}, 0, &grid);
    use(grid, 1);
    CALL(MPI_Cart_sub, grid, (int[]){1, 1, 0}, &made);
    use(made, 2);
    CALL(MPI_Comm_dup, grid, &made);
    use(made, 4);
    CALL(MPI_Cart_create, WORLD, 1, (int[]){2}, (int[]){0}, 0, &made);
    use(made, 8);
    CALL(MPI_Graph_create, WORLD, 3, (int[]){1, 2, 3}, (int[]){1, 2, 0}, 0, &made);
    use(made, 16);
}

/* Open MPI claims a grid for such a part, and divides by zero when asked about it. */
static void part_of_a_grid(void)
{
    MPI_Comm grid, made;
    CALL(MPI_Cart_create, WORLD, 1, (int[]){4}, (int[]){0}, 0, &grid);
    if (world_rank >= 2) {
        CALL(MPI_Comm_create_group, grid, group_of(3, 2), 0, &made);
        use(made, 1);
    }
    CALL(MPI_Comm_create, grid, group_of(1, 0), &made);
    use(made, 2);
}

static void intercommunicators(void)
{
    MPI_Comm inter = split_intercommunicator(2), made;
    use(inter, 1);
    CALL(MPI_Comm_dup, inter, &made);
    use(made, 2);
    CALL(MPI_Intercomm_merge, inter, world_rank < 2, &made);
    use(made, 4);
    CALL(MPI_Comm_split, inter, world_rank % 2, 0, &made);
    use(made, 8);
}

static void reused_handle(void)
{
    MPI_Comm made = reversed_world();
    use(made, 1);
    CALL(MPI_Comm_free, &made);
    CALL(MPI_Comm_split, WORLD, 0, (world_rank + 2) % 4, &made);
    use(made, 2);
    CALL(MPI_Comm_disconnect, &made);
    CALL(MPI_Comm_dup, WORLD, &made);
    use(made, 4);
}

#if HAS_MPI4
static void from_groups(void)
{
    MPI_Comm made;
    MPI_Request request;
    int low = world_rank < 2;
    MPI_Group own = low ? group_of(1, 0) : group_of(3, 2);
    MPI_Group other = low ? group_of(3, 2) : group_of(1, 0);
    CALL(MPI_Comm_idup_with_info, WORLD, MPI_INFO_NULL, &made, &request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
    use(made, 1);
    CALL(MPI_Comm_create_from_group, own, low ? "low" : "high", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
         &made);
    use(made, 2);
    CALL(MPI_Intercomm_create_from_groups, own, 0, other, 0, "both", MPI_INFO_NULL,
         MPI_ERRORS_ARE_FATAL, &made);
    use(made, 4);
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"duplicates", duplicates},
        {"subsets", subsets},
        {"topologies", topologies},
        {"part_of_a_grid", part_of_a_grid},
        {"intercommunicators", intercommunicators},
        {"reused_handle", reused_handle},
#if HAS_MPI4
        {"from_groups", from_groups},
#endif
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
