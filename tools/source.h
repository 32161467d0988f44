/* The SOURCE operand and the MACHINE options that several subcommands take. */
#ifndef RW_TOOLS_SOURCE_H
#define RW_TOOLS_SOURCE_H

#include "command.h"
#include "network/machine.h"

#define RW_MACHINE_OPTION(options, field, name, argument, help) \
    {                                                           \
        name, 0, argument, help, &(options)->field              \
    }
#define RW_MACHINE_OPTIONS(options) RW_EACH_MACHINE_OPTION(RW_MACHINE_OPTION, options)

/* Shows progress on a terminal, and says which run it chose if there are several.
 * Call rw_profile_free even if it fails. */
int rw_load_source(const char *source, struct rw_profile *profile, struct rw_error *error);
/* The shell line for another subcommand on the same run and machine. The caller frees it. */
char *rw_command_for(const char *subcommand, const char *source, const struct rw_profile *profile,
                     struct rw_machine_options machine);

#endif
