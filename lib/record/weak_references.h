/* A binary built to run on old and new MPIs, as mpi4py is, refers to newer functions weakly and
 * falls back to older ones where they are null. The recorder defines them all, which would send
 * it into a function that its MPI lacks. */
#ifndef RW_RECORD_WEAK_REFERENCES_H
#define RW_RECORD_WEAK_REFERENCES_H

/* Makes those references null again, in everything that is loaded now. It also runs when the
 * recorder is loaded, for serial programs that look for MPI in this way. */
void rw_restore_weak_references(void);

#endif
