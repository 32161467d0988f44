#include "record/modules.h"

#include "record/library.h"
#include "record/recorder.h"
#include "record/symbols.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_BUILD_ID = 64 };

struct search {
    uintptr_t address;
    bool found, holds_mpi;
    uintptr_t mpi_address, bias;
    char path[PATH_MAX];
    char build_id[2 * LONGEST_BUILD_ID + 1];
};

static struct rw_map numbers; /* the hash of a path and build id to its module */

static bool contains(const struct dl_phdr_info *object, uintptr_t address)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static void read_build_id(const char *notes, size_t length, size_t alignment, char *text)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= length;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t data = (at + sizeof *note + note->n_namesz + alignment - 1) & ~(alignment - 1);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= LONGEST_BUILD_ID &&
            data + note->n_descsz <= length && memcmp(note + 1, "GNU", 4) == 0)
            for (size_t i = 0; i < note->n_descsz; i++)
                snprintf(text + 2 * i, 3, "%02x", (unsigned char)notes[data + i]);
        at = (data + note->n_descsz + alignment - 1) & ~(alignment - 1);
    }
}

static int visit(struct dl_phdr_info *object, size_t size, void *state)
{
    (void)size;
    struct search *search = state;
    if (!contains(object, search->address))
        return 0;
    search->found = true;
    search->holds_mpi = contains(object, search->mpi_address);
    search->bias = object->dlpi_addr;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            read_build_id((const char *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, search->build_id);
    }
    return 1;
}

static enum rw_owner owner_of(const struct search *module)
{
    static const struct {
        const char *text;
        enum rw_owner owner;
    } names[] = {
        {"/libmpi_mpifh", RW_OWNER_BINDING}, {"/libmpi_usempi", RW_OWNER_BINDING},
        {"/libmpifort", RW_OWNER_BINDING},   {"/libmpichfort", RW_OWNER_BINDING},
        {"/libmpi_ilp64", RW_OWNER_BINDING}, {"/libmpi_cxx", RW_OWNER_BINDING},
        {"/libmpicxx", RW_OWNER_BINDING},    {"/libmpichcxx", RW_OWNER_BINDING},
        {"/libmpi_java", RW_OWNER_BINDING},  {"/libboost_mpi", RW_OWNER_BINDING},
        {"/mpi4py/MPI.", RW_OWNER_MPI4PY},   {"/mca_", RW_OWNER_PLUGIN},
        {"/libmca_", RW_OWNER_PLUGIN},
    };
    if (!*module->path)
        return RW_OWNER_PROGRAM;
    if (module->holds_mpi)
        return RW_OWNER_MPI;
    const char *last_slash = strrchr(module->path, '/');
    for (size_t i = 0; i < RW_LENGTH(names); i++) {
        const char *match = strstr(module->path, names[i].text);
        if (match && match + strlen(names[i].text) > last_slash)
            return names[i].owner;
    }
    bool wraps_mpi = rw_library_defines(module->path, "MPI_Init") ||
                     rw_library_defines(module->path, "MPI_Finalize") ||
                     rw_library_defines(module->path, "MPI_Send");
    return wraps_mpi ? RW_OWNER_TOOL : RW_OWNER_PROGRAM;
}

/* Returns 0, the unknown module, when the numbers run out. */
static uint32_t number_module(const char *path, char *build_id, bool is_script)
{
    uint64_t hash = rw_hash_bytes(rw_hash_bytes(0, path, strlen(path)), build_id, strlen(build_id));
    struct rw_lock *tables = rw_lock_tables();
    uint32_t number = (uint32_t)rw_map_get(&numbers, hash);
    if (!number && numbers.count + 1 < RW_STACK_MODULE &&
        rw_map_put(&numbers, hash, numbers.count + 1)) {
        number = (uint32_t)numbers.count;
        char *absolute = realpath(path, NULL);
        struct rw_module module = {number, is_script, absolute ? absolute : (char *)path, build_id};
        RW_WRITE(rw_writer_module(writer, &module));
        free(absolute);
    }
    rw_unlock(tables);
    return number;
}

struct rw_place rw_locate(const void *return_address)
{
    struct rw_place place = {0, RW_OWNER_PROGRAM};
    /* On the heap, since user-level threads have small stacks. */
    struct search *search = calloc(1, sizeof *search);
    if (!search)
        return place;
    search->address = (uintptr_t)return_address - 1;
    search->mpi_address = (uintptr_t)rw_mpi.Comm_rank;
    dl_iterate_phdr(visit, search);
    if (search->found) {
        uint32_t module =
            number_module(*search->path ? search->path : "/proc/self/exe", search->build_id, false);
        place.site = rw_site(module, search->address - search->bias);
        place.owner = owner_of(search);
    }
    free(search);
    return place;
}

uint64_t rw_script_site(const char *path, int line)
{
    return rw_site(number_module(path, "", true), line > 0 ? (uint64_t)line : 0);
}
