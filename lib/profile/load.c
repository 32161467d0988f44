/* Tells the kinds of source apart. */
#include "base/lines.h"
#include "profile/matrix_market.h"
#include "profile/trace_source.h"
#include "trace/reader.h"

#include <sys/stat.h>

static const struct text_source {
    bool (*recognises)(const char *first_line);
    int (*read)(const char *path, struct rw_profile *profile, struct rw_error *error);
} text_sources[] = {
    {rw_is_matrix_market, rw_read_matrix_market},
};

static int recognise(void *found, char *line, long number, struct rw_error *error)
{
    (void)number;
    (void)error;
    for (size_t i = 0; i < RW_LENGTH(text_sources); i++)
        if (text_sources[i].recognises(line))
            *(const struct text_source **)found = &text_sources[i];
    return 1;
}

static int load_file(const char *path, struct rw_profile *profile, struct rw_error *error)
{
    const struct text_source *source = NULL;
    struct rw_identity identity;
    if (rw_read_identity(path, &identity, error) == 0)
        return RW_FAIL(error, "%s is one rank's trace: name the directory that holds it", path);
    if (rw_read_lines(path, "", recognise, &source, error))
        return -1;
    if (!source)
        return RW_FAIL(error,
                       "%s is neither a trace directory nor a Matrix Market file, whose first line "
                       "starts with %%%%MatrixMarket",
                       path);
    return source->read(path, profile, error);
}

int rw_profile_load(const char *source, struct rw_profile *profile, rw_progress_listener *listener,
                    struct rw_error *error)
{
    *profile = (struct rw_profile){0};
    struct stat file;
    if (stat(source, &file) == 0 && S_ISREG(file.st_mode))
        return load_file(source, profile, error);
    return rw_read_trace_directory(source, profile, listener, error);
}
