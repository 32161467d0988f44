/* What does not change during a run: the host, its hardware, the MPI, and how the job started. */
#ifndef RW_RECORD_FACTS_H
#define RW_RECORD_FACTS_H

#include "trace/bytes.h"

void rw_record_facts(void);

/* Adds a fact, unless its value is NULL or empty. */
void rw_put_text_fact(struct rw_buffer *facts, const char *name, const char *value);
void rw_put_number_fact(struct rw_buffer *facts, const char *name, long value);
/* Writes the facts to the trace and frees them. */
void rw_write_facts(struct rw_buffer *facts);

/* The first line of a small file such as those in /proc. False if it has none. */
bool rw_read_line(const char *path, char *line, size_t size);

#endif
