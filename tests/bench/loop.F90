! One rank loops over Irecv, Isend and Waitall to itself, and prints nanoseconds a call.
program loop
    use mpi
    implicit none
    integer :: requests(2), error, iterations, i
    double precision :: incoming, outgoing = 0, start
    character(32) :: argument

    call get_command_argument(1, argument)
    read (argument, *) iterations
    call MPI_Init(error)
    start = MPI_Wtime()
    do i = 1, iterations
        call MPI_Irecv(incoming, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(outgoing, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    end do
    print '(a, f0.3)', 'result ', (MPI_Wtime() - start) * 1d9 / (3d0 * iterations)
    call MPI_Finalize(error)
end program
