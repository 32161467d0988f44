#include "mapping/launcher.h"

#include "mapping/open_mpi.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct rw_launcher launchers[] = {
    {"openmpi4", "rankwise.rankfile", rw_prepare_open_mpi_4},
    {"openmpi5", "rankwise.rankfile", rw_prepare_open_mpi_5},
};

const struct rw_launcher *rw_launcher_find(const char *name, const struct rw_profile *profile,
                                           struct rw_error *error)
{
    const char *wanted = name ? name : profile->launcher ? profile->launcher : launchers[0].name;
    for (size_t i = 0; i < RW_LENGTH(launchers); i++)
        if (strcasecmp(wanted, launchers[i].name) == 0)
            return &launchers[i];
    rw_error_set(error, "cannot write a placement for the launcher '%s': --launcher takes %s",
                 wanted, launchers[0].name);
    for (size_t i = 1; i < RW_LENGTH(launchers); i++)
        rw_error_set(error, "%s, %s", error->message, launchers[i].name);
    return NULL;
}

/* Launchers' files have no quoting, and they pass host names to a remote shell. */
static bool is_host_name(const char *host)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    return *host && *host != '-' && !host[strspn(host, allowed)];
}

int rw_launch_make(const struct rw_launcher *launcher, const struct rw_launch_request *request,
                   struct rw_launch *launch, struct rw_error *error)
{
    *launch = (struct rw_launch){0};
    for (int32_t rank = 0; rank < request->profile->rank_count; rank++)
        if (request->seats[rank].host && !is_host_name(request->seats[rank].host))
            return RW_FAIL(error, "the trace has the host name '%s', which no launcher accepts",
                           request->seats[rank].host);
    size_t length;
    FILE *file = rw_need(open_memstream(&launch->file_text, &length));
    int status = launcher->prepare(request, file, launch, error);
    if (fclose(file))
        rw_out_of_memory();
    return status;
}

void rw_launch_free(struct rw_launch *launch)
{
    RW_EACH (word, &launch->args)
        free(*word);
    RW_EACH (word, &launch->command)
        free(*word);
    free(launch->args.items);
    free(launch->command.items);
    free(launch->file_text);
}
