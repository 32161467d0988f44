#include "record/symbols.h"

#include "base/array.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef RW_ARRAY(char *) path_list;

/* A failed look-up must not be what the program's own next dlerror() returns. */
static void *look_up(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        dlerror();
    return symbol;
}

static void *open_loaded(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        dlerror();
    return library;
}

bool rw_is_own_code(const void *address)
{
    static const char marker;
    Dl_info own, other;
    return dladdr(&marker, &own) && dladdr(address, &other) && own.dli_fbase == other.dli_fbase;
}

static int list_path(struct dl_phdr_info *object, size_t size, void *list)
{
    (void)size;
    char **path = *object->dlpi_name ? RW_TRY_PUSH((path_list *)list) : NULL;
    if (path)
        *path = strdup(object->dlpi_name);
    return 0;
}

/* Serial libraries such as MUMPS ship a few MPI functions that do nothing, without PMPI names. */
static bool is_stub(void *library)
{
    return !look_up(library, "PMPI_Init");
}

/* Python and other hosts load their MPI with RTLD_LOCAL, which RTLD_NEXT cannot see. The library
 * that has the symbol stays open, so that the address stays valid. */
static void *search_local_libraries(const char *name, bool stubs_too)
{
    path_list paths = {0};
    dl_iterate_phdr(list_path, &paths);
    void *symbol = NULL;
    bool past_recorder = false;
    RW_EACH (path, &paths) {
        void *library = *path && !symbol ? open_loaded(*path) : NULL;
        free(*path);
        if (!library)
            continue;
        struct link_map *loaded;
        if (past_recorder && (stubs_too || !is_stub(library)) &&
            (symbol = look_up(library, name)) && !rw_is_own_code(symbol))
            continue;
        symbol = NULL;
        past_recorder |=
            dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 && rw_is_own_code(loaded->l_ld);
        dlclose(library);
    }
    free(paths.items);
    return symbol;
}

void *rw_next_symbol(const char *name)
{
    void *symbol = look_up(RTLD_NEXT, name);
    symbol = symbol ? symbol : search_local_libraries(name, false);
    return symbol ? symbol : search_local_libraries(name, true);
}

void *rw_private_stub(const char *name, const void *caller)
{
    Dl_info where;
    void *library =
        !look_up(RTLD_NEXT, name) && dladdr(caller, &where) ? open_loaded(where.dli_fname) : NULL;
    if (!library)
        return NULL;
    void *symbol = is_stub(library) ? look_up(library, name) : NULL;
    dlclose(library);
    return symbol;
}

/* The executable may hold the copy that is in use, so the global scope comes first. */
void *rw_variable(const char *name)
{
    void *symbol = look_up(RTLD_DEFAULT, name);
    return symbol ? symbol : search_local_libraries(name, false);
}

bool rw_library_defines(const char *path, const char *name)
{
    void *library = open_loaded(path);
    if (!library)
        return false;
    void *symbol = look_up(library, name);
    Dl_info where;
    bool defines = symbol && dladdr(symbol, &where) && strcmp(where.dli_fname, path) == 0;
    dlclose(library);
    return defines;
}

bool rw_is_defined_beside(const void *address, const char *name)
{
    Dl_info where;
    return look_up(RTLD_NEXT, name) ||
           (dladdr(address, &where) && rw_library_defines(where.dli_fname, name));
}

void *rw_load_isolated(const char *name)
{
    static Lmid_t space = LM_ID_NEWLM;
    void *library = dlmopen(space, name, RTLD_LAZY | RTLD_LOCAL);
    if (!library || dlinfo(library, RTLD_DI_LMID, &space))
        dlerror();
    return library;
}

bool rw_import(void *library, const struct rw_import *imports, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *symbol = library ? look_up(library, imports[i].name) : NULL;
        if (!symbol)
            return false;
        memcpy(imports[i].pointer, &symbol, sizeof symbol);
    }
    return true;
}
