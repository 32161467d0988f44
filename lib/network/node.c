#include "network/node.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The product of the description's counts, leaving out attributes in brackets. */
static double synthetic_cpus(const char *text)
{
    double cpus = 1;
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!depth && isdigit((unsigned char)*at) && (at == text || at[-1] == ':' || at[-1] == ' '))
            cpus *= strtod(at, NULL);
    }
    return cpus;
}

int rw_describe_node(const char *description, hwloc_topology_t *topology, struct rw_error *error)
{
    struct stat file;
    bool is_file = stat(description, &file) == 0;
    if (!is_file && synthetic_cpus(description) > RW_MOST_SYNTHETIC_CPUS)
        return RW_FAIL(error, "'%s' has over %d CPUs", description, RW_MOST_SYNTHETIC_CPUS);
    hwloc_topology_t made;
    if (hwloc_topology_init(&made))
        rw_out_of_memory();
    if (!(is_file ? hwloc_topology_set_xml : hwloc_topology_set_synthetic)(made, description) &&
        !hwloc_topology_load(made)) {
        *topology = made;
        return 0;
    }
    hwloc_topology_destroy(made);
    if (is_file)
        return RW_FAIL(error,
                       "hwloc cannot read %s: write it with 'lstopo FILE.xml', and with hwloc 3 "
                       "add '--export-xml-flags v2'",
                       description);
    return RW_FAIL(error,
                   "'%s' is neither a file nor a description such as 'package:2 core:8 pu:2'",
                   description);
}
