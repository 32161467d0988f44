/* Two ranks that never call MPI_Init: rank 0 sends 10 ints to rank 1 within a session. */
#include "scenario.h"

#if HAS_MPI4
int main(void)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm comm;
    int data[10] = {0};
    CALL(MPI_Session_init, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    CALL(MPI_Comm_create_from_group, everyone, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&everyone);

    /* The end of a second session is not the end of the run. */
    MPI_Session brief;
    CALL(MPI_Session_init, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &brief);
    CALL(MPI_Session_finalize, &brief);

    MPI_Comm_rank(comm, &world_rank);
    if (world_rank == 0)
        CALL(MPI_Send, data, 10, MPI_INT, 1, 0, comm);
    else
        CALL(MPI_Recv, data, 10, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    CALL(MPI_Comm_free, &comm);
    CALL(MPI_Session_finalize, &session);
    save_tally();
    return 0;
}
#endif
