/* Puts a plan into the words of a launcher. */
#ifndef RW_MAPPING_LAUNCHER_H
#define RW_MAPPING_LAUNCHER_H

#include "mapping/seats.h"

#include <stdio.h>

typedef RW_ARRAY(char *) rw_words;

struct rw_launch {
    char *file_text;
    rw_words args;    /* the launcher's options that apply the file */
    rw_words command; /* the whole line, with those among the recorded run's other options */
};

struct rw_launch_request {
    const struct rw_profile *profile;
    const struct rw_seat *seats;
    int32_t nodes;
    const char *path; /* where the file will be */
};

struct rw_launcher {
    const char *name;
    const char *default_path;
    /* Writes the file, and fills in args and command. */
    int (*prepare)(const struct rw_launch_request *request, FILE *file, struct rw_launch *launch,
                   struct rw_error *error);
};

/* The named launcher or, for NULL, the recorded one. NULL on failure. */
const struct rw_launcher *rw_launcher_find(const char *name, const struct rw_profile *profile,
                                           struct rw_error *error);
/* Call rw_launch_free even if it fails. */
int rw_launch_make(const struct rw_launcher *launcher, const struct rw_launch_request *request,
                   struct rw_launch *launch, struct rw_error *error);
void rw_launch_free(struct rw_launch *launch);

#define RW_ADD_WORD(words, ...) (*RW_PUSH(words) = rw_format(__VA_ARGS__))

#endif
