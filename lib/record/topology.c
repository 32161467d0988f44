#include "record/topology.h"

#include "record/facts.h"
#include "record/recorder.h"
#include "record/symbols.h"

#include <hwloc.h>
#include <stdlib.h>
#include <unistd.h>

#define HWLOC_FUNCTIONS(H) \
    H(topology_init)       \
    H(topology_load) H(topology_export_xmlbuffer) H(free_xmlbuffer) H(topology_destroy)

struct hwloc {
#define DECLARE(name) __typeof__(hwloc_##name) *name; /* NOLINT */
    HWLOC_FUNCTIONS(DECLARE)
    char ***environment; /* of its own C library */
};

/* Plugins take tens of milliseconds to find devices that we do not use, and the x86 backend
 * moves the calling thread to every CPU in turn. A topology that the user imposes on the
 * launcher is kept, since CPU numbers in a placement refer to it. */
static void set_environment(const struct hwloc *hwloc)
{
    static char *variables[8] = {"HWLOC_PLUGINS_PATH=", "HWLOC_COMPONENTS=-x86",
                                 "HWLOC_HIDE_ERRORS=2"};
    size_t count = 3;
    for (char **variable = environ; variable && *variable && count + 1 < RW_LENGTH(variables);
         variable++)
        if (!strncmp(*variable, "HWLOC_XMLFILE=", strlen("HWLOC_XMLFILE=")) ||
            !strncmp(*variable, "HWLOC_SYNTHETIC=", strlen("HWLOC_SYNTHETIC="))) {
            variables[1] = variables[0];
            variables[count++] = *variable;
        }
    *hwloc->environment = variables;
}

static bool export_xml(const struct hwloc *hwloc, struct rw_buffer *facts)
{
    hwloc_topology_t topology;
    set_environment(hwloc);
    if (hwloc->topology_init(&topology))
        return false;
    char *xml;
    int length;
    bool exported = !hwloc->topology_load(topology) &&
                    !hwloc->topology_export_xmlbuffer(topology, &xml, &length, 0);
    if (exported) {
        rw_put_text_fact(facts, "topology", xml);
        hwloc->free_xmlbuffer(topology, xml);
    }
    hwloc->topology_destroy(topology);
    return exported;
}

void rw_put_topology_fact(struct rw_buffer *facts)
{
    struct hwloc hwloc;
#define IMPORT(name) {"hwloc_" #name, &hwloc.name},
    const struct rw_import imports[] = {HWLOC_FUNCTIONS(IMPORT){"environ", &hwloc.environment}};
    if ((!rw_import(rw_load_isolated("libhwloc.so.15"), imports, RW_LENGTH(imports)) ||
         !export_xml(&hwloc, facts)) &&
        rw_recorder.rank == 0)
        rw_warn("cannot use libhwloc.so.15, so the trace will lack the nodes' topology");
}
