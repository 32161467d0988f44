#include "record/settings.h"

#include "base/units.h"
#include "record/recorder.h"
#include "trace/directory.h"

#include <stdlib.h>
#include <strings.h>

enum { DEFAULT_BUDGET = 256 * 1000 * 1000 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void ignore(const char *name, const struct rw_error *error)
{
    if (rw_recorder.rank == 0)
        rw_warn("ignoring %s: %s", name, error->message);
}

static int parse_write_mode(const char *text, enum rw_write_mode *mode, struct rw_error *error)
{
    static const char *const names[] = {"auto", "mapped", "buffered"};
    for (unsigned i = 0; i < RW_LENGTH(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *mode = i;
            return 0;
        }
    }
    return RW_FAIL(error, "'%s' is not auto, mapped or buffered", text);
}

struct rw_settings rw_read_settings(void)
{
    struct rw_settings settings = {RW_DEFAULT_DIRECTORY, DEFAULT_BUDGET, 1, RW_WRITE_AUTO};
    struct rw_error error;
    const char *text;
    long depth = settings.stack_depth;
    if ((text = setting("RANKWISE_DIR")))
        settings.directory = text;
    if ((text = setting("RANKWISE_BUDGET")) && rw_parse_size(text, &settings.budget, &error))
        ignore("RANKWISE_BUDGET", &error);
    if ((text = setting("RANKWISE_STACK")) && rw_parse_count(text, 1, RW_MAX_STACK, &depth, &error))
        ignore("RANKWISE_STACK", &error);
    if ((text = setting("RANKWISE_WRITE")) && parse_write_mode(text, &settings.write_mode, &error))
        ignore("RANKWISE_WRITE", &error);
    settings.stack_depth = (uint32_t)depth;
    return settings;
}
