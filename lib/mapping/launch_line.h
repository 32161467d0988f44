/* Reads a user's launch line, and rewrites it for a plan. */
#ifndef RW_MAPPING_LAUNCH_LINE_H
#define RW_MAPPING_LAUNCH_LINE_H

#include "mapping/launcher.h"

/* What a line says about its job. The strings are the line's. */
struct rw_line_facts {
    bool starts_launcher, several_programs, programs_in_file;
    const char *hosts; /* a list or a file, or NULL */
    const char *count; /* of ranks; NULL if it gives none, or has several programs */
};

struct rw_line_facts rw_read_launch_line(const struct rw_syntax *syntax, const char *const *line,
                                         size_t length);
/* Fills in the command from the settings. It keeps the line's options, except about placement. */
void rw_write_launch_line(const struct rw_launcher *launcher,
                          const struct rw_launch_request *request, struct rw_launch *launch);

#endif
