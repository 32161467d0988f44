#include "record/weak_references.h"

#include "base/array.h"
#include "record/objects.h"
#include "record/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
enum { ADDRESS_RELOCATION = R_X86_64_GLOB_DAT };
#else
enum { ADDRESS_RELOCATION = R_AARCH64_GLOB_DAT };
#endif

struct reference {
    void **slot;
    const char *name;
    bool read_only;
};

typedef RW_ARRAY(struct reference) reference_list;

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

/* The loader protects the whole pages of the RELRO segment. */
static bool is_read_only(const struct dl_phdr_info *object, uintptr_t address)
{
    const Elf64_Phdr *segment = rw_object_segment(object, PT_GNU_RELRO);
    uintptr_t start = segment ? object->dlpi_addr + segment->p_vaddr : 0;
    return segment && address >= page_of(start) && address < page_of(start + segment->p_memsz);
}

static int collect(struct dl_phdr_info *object, size_t size, void *list)
{
    (void)size;
    struct rw_dynamic dynamic = rw_object_dynamic(object);
    for (size_t i = dynamic.relative_count;
         dynamic.relocations && dynamic.symbols && i < dynamic.relocation_count; i++) {
        const Elf64_Rela *relocation = &dynamic.relocations[i];
        if (ELF64_R_TYPE(relocation->r_info) != ADDRESS_RELOCATION)
            continue;
        const Elf64_Sym *symbol = &dynamic.symbols[ELF64_R_SYM(relocation->r_info)];
        const char *name = dynamic.names + symbol->st_name;
        uintptr_t slot = object->dlpi_addr + relocation->r_offset;
        reference_list *found = list;
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            strncmp(name + (*name == 'P'), "MPI_", strlen("MPI_")) == 0 && RW_RESERVE(found, 1))
            found->items[found->count++] =
                (struct reference){(void **)slot, name, is_read_only(object, slot)};
    }
    return 0;
}

static void clear(const struct reference *reference)
{
    void *page = (void *)page_of((uintptr_t)reference->slot);
    if (reference->read_only && mprotect(page, 1, PROT_READ | PROT_WRITE))
        return;
    *reference->slot = NULL;
    if (reference->read_only)
        mprotect(page, 1, PROT_READ);
}

__attribute__((constructor)) void rw_restore_weak_references(void)
{
    reference_list references = {0};
    dl_iterate_phdr(collect, &references);
    const void *in_mpi = references.count ? rw_next_symbol("PMPI_Comm_rank") : NULL;
    RW_EACH (reference, &references)
        if (rw_is_own_code(*reference->slot) && !rw_is_defined_beside(in_mpi, reference->name))
            clear(reference);
    free(references.items);
}
