#include "record/math_libraries.h"

#include "trace/writer.h"

#include <link.h>
#include <stdlib.h>

static int add_if_math(struct dl_phdr_info *object, size_t size, void *paths)
{
    static const char *const prefixes[] = {
        "libmkl_",   "libopenblas", "libblas",  "libblis",      "libflexiblas",
        "liblapack", "libflame",    "libatlas", "libscalapack", "libfftw",
        "libarmpl",  "libnvpl",     "libsci_",  "libamdlibm",
    };
    (void)size;
    const char *name = basename(object->dlpi_name);
    for (size_t i = 0; i < RW_LENGTH(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            rw_put_raw(paths, object->dlpi_name, strlen(object->dlpi_name) + 1);
    return 0;
}

void rw_put_math_libraries(struct rw_buffer *facts)
{
    struct rw_buffer paths = {0};
    dl_iterate_phdr(add_if_math, &paths);
    if (paths.count && !paths.failed)
        rw_put_fact(facts, "math_libraries", paths.items, paths.count);
    free(paths.items);
}
