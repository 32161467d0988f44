#include "record/unwinder.h"

#include "record/recorder.h"
#include "record/symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum { MOST_STEPS = 32 };

/* The header renames each function for the architecture. */
#define NAME_OF(function) QUOTED(function)
#define QUOTED(text) #text

static struct {
    bool loaded;
    __typeof__(unw_backtrace) *backtrace;
#ifdef __x86_64__
    __typeof__(unw_tdep_getcontext) *get_context;
    __typeof__(unw_init_local) *start;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_register;
#endif
} unwinder;

/* RTLD_LOCAL keeps its _Unwind_* functions from taking over C++ exceptions. It is not isolated
 * like the other libraries, because it needs the program's thread keys and list of modules. */
static void load(void)
{
    const struct rw_import imports[] = {
        {"unw_backtrace", &unwinder.backtrace},
#ifdef __x86_64__
        {NAME_OF(unw_tdep_getcontext), &unwinder.get_context},
        {NAME_OF(unw_init_local), &unwinder.start},
        {NAME_OF(unw_step), &unwinder.step},
        {NAME_OF(unw_get_reg), &unwinder.get_register},
#endif
    };
    unwinder.loaded =
        rw_import(dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL), imports, RW_LENGTH(imports));
    if (!unwinder.loaded)
        dlerror();
}

void rw_load_unwinder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

static bool is_loaded(void)
{
    static bool warned;
    rw_load_unwinder();
    if (!unwinder.loaded && rw_recorder.rank == 0 &&
        !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        rw_warn("cannot load libunwind.so.8, so call sites will be MPI's direct callers");
    return unwinder.loaded;
}

int rw_backtrace(void **addresses, int most)
{
    int count = is_loaded() ? unwinder.backtrace(addresses, most) : 0;
    /* Older versions give the byte before each address, unless they fall back on their slow way. */
    if (count > 1 && (char *)addresses[1] + 1 == __builtin_return_address(0))
        for (int i = 0; i < count; i++)
            addresses[i] = (char *)addresses[i] + 1;
    return count;
}

#ifdef __x86_64__
struct registers {
    unw_word_t instruction, stack, base;
};

static bool step(unw_cursor_t *cursor, struct registers *caller)
{
    return unwinder.step(cursor) > 0 &&
           !unwinder.get_register(cursor, UNW_REG_IP, &caller->instruction) &&
           !unwinder.get_register(cursor, UNW_REG_SP, &caller->stack) &&
           !unwinder.get_register(cursor, UNW_X86_64_RBP, &caller->base);
}

size_t rw_fixed_frame_size(const void *return_address)
{
    unw_context_t context;
    unw_cursor_t cursor;
    struct registers own = {0}, caller;
    if (!is_loaded() || unwinder.get_context(&context) || unwinder.start(&cursor, &context))
        return 0;
    for (int steps = 0; own.instruction != (uintptr_t)return_address; steps++)
        if (steps == MOST_STEPS || !step(&cursor, &own))
            return 0;
    if (!step(&cursor, &caller) || ((const unw_word_t *)caller.stack)[-1] != caller.instruction)
        return 0;
    /* A frame that can vary in size has a frame pointer, with the return address above it. */
    bool has_frame_pointer =
        own.base && own.base >= own.stack && own.base <= caller.stack - 2 * sizeof own.base &&
        own.base % sizeof own.base == 0 && ((const unw_word_t *)own.base)[1] == caller.instruction;
    return has_frame_pointer ? 0 : caller.stack - own.stack;
}

#else
size_t rw_fixed_frame_size(const void *return_address)
{
    (void)return_address;
    return 0;
}
#endif
