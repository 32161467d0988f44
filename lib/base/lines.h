/* The one reader of text files, as users save them: with any line ends, a byte-order mark,
 * comments and blank lines. Analyzer only. */
#ifndef RW_BASE_LINES_H
#define RW_BASE_LINES_H

#include "base/error.h"

#include <stddef.h>

enum { RW_LONGEST_LINE = 1 << 24 };

/* Gets a line that it may change, trimmed and never empty. Returns 0 to go on, 1 to stop, or -1
 * with an error. */
typedef int rw_line_visitor(void *context, char *line, long number, struct rw_error *error);

/* A comment runs from any character of `comment_marks` to the end of the line. A line that ends
 * in a backslash continues on the next. A visitor's error gets "PATH:LINE: " put before it. */
int rw_read_lines(const char *path, const char *comment_marks, rw_line_visitor *visit,
                  void *context, struct rw_error *error);
/* Up to one byte more than `limit`, so that the caller can tell a file that is too long, and then
 * a NUL. NULL with errno set on failure. The caller frees it. */
char *rw_read_whole(const char *path, size_t limit, size_t *length);
/* For input whose kind is found by reading it several times. */
int rw_refuse_pipe(const char *path, struct rw_error *error);
/* Cuts the next word off the line, or gives NULL at its end. */
char *rw_next_word(char **line);
/* Cuts white space off both ends, in place. */
char *rw_trim(char *text);

#endif
