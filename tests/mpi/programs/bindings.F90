! The same two-rank program through each Fortran binding: mpif.h, USE_MPI or USE_MPI_F08.
program bindings
#if defined(USE_MPI_F08)
    use mpi_f08
#define HANDLE(kind) type(kind)
#else
#define HANDLE(kind) integer
#endif
#if defined(USE_MPI)
    use mpi
#endif
    implicit none
#if !defined(USE_MPI) && !defined(USE_MPI_F08)
    include 'mpif.h'
#endif
    HANDLE(MPI_Comm) :: reversed
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Datatype) :: types(2)
    integer :: rank, error, i
    integer :: out(8), in(8), counts(2), offsets(2)

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    out = rank + 1

    do i = 1, 10
        if (rank == 0) then
            call MPI_Send(out, 3, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error) ! site: send
        else
            call MPI_Recv(in, 8, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! site: recv
            if (any(in(1:3) /= 1)) error stop 'wrong message'
        end if
    end do

    in = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, in, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (any(in(1:4) /= 3)) error stop 'wrong sum'

    in = rank + 1
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, MPI_INTEGER, MPI_COMM_WORLD, error)
    if (any(in /= [1, 1, 1, 1, 2, 2, 2, 2])) error stop 'wrong gather'

    counts = 1
    offsets = [0, 4]
    types = MPI_INTEGER
    call MPI_Alltoallw(out, counts, offsets, types, in, counts, offsets, types, MPI_COMM_WORLD, error)
    if (any(in(1:2) /= [1, 2])) error stop 'wrong exchange'

    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
    call MPI_Comm_set_name(reversed, 'reversed', error)
    call MPI_Irecv(in, 8, MPI_INTEGER, MPI_ANY_SOURCE, 0, reversed, requests(1), error)
    call MPI_Isend(out, 5, MPI_INTEGER, rank, 0, reversed, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)

    call MPI_Barrier(MPI_COMM_WORLD, error) ! site: barrier
    call MPI_Finalize(error)
end program bindings
