/* A one-process imitation of MPI, such as MUMPS and PETSc ship, with handles of its own. */
#ifndef STUB_H
#define STUB_H

enum { STUB_WORLD = 91, STUB_INT = 92, STUB_ERROR = 93 };

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);
int MPI_Comm_rank(int comm, int *rank);
int MPI_Comm_size(int comm, int *size);
int MPI_Barrier(int comm);
int MPI_Sendrecv(const int *out, int send_count, int send_type, int destination, int send_tag,
                 int *in, int receive_count, int receive_type, int source, int receive_tag,
                 int comm, int *status);

#endif
