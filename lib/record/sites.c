#include "record/sites.h"

#include "record/python.h"
#include "record/recorder.h"
#include "record/symbols.h"

#include <dlfcn.h>
#include <errno.h>

uint32_t rw_stack_depth = 1;

/* The recorder's own frames and a binding's, before the first of the user's. */
enum { USUAL_LAYERS = 6, MOST_LAYERS = 24 };
/* Recursive programs have no end of distinct stacks. Further ones keep their innermost frame. */
enum { MOST_STACKS = 1 << 15 };

static int (*backtrace)(void **, int);
static struct rw_map stack_numbers;

uint64_t rw_remember_caller(struct rw_thread *thread, const void *return_address)
{
    int program_errno = errno;
    struct rw_place place = rw_locate(return_address);
    uint64_t word = place.site | (uint64_t)place.owner << RW_OWNER_SHIFT;
    rw_map_put(&thread->callers, (uintptr_t)return_address, word);
    errno = program_errno;
    return word;
}

/* RTLD_LOCAL keeps its _Unwind_* functions from taking over C++ exceptions. It is not isolated
 * like the other libraries, because it needs the program's thread keys and list of modules. */
static void load_unwinder(void)
{
    const struct rw_import import = {"unw_backtrace", &backtrace};
    if (!rw_import(dlopen("libunwind.so.8", RTLD_LAZY | RTLD_LOCAL), &import, 1)) {
        dlerror();
        if (rw_recorder.rank == 0)
            rw_warn("cannot load libunwind.so.8, so call sites will be MPI's direct callers");
    }
}

/* Returns whether more layers might have given more frames. */
static bool collect_frames(struct rw_thread *thread, const void *return_address, int layers,
                           struct rw_stack *stack)
{
    void *frames[MOST_LAYERS + RW_MAX_STACK];
    int wanted = layers + (int)rw_stack_depth, count = backtrace(frames, wanted), at = 0;
    while (at < count && frames[at] != return_address)
        at++;
    for (stack->depth = 0; at < count && stack->depth < rw_stack_depth; at++) {
        struct rw_place place = rw_caller(thread, frames[at]);
        if (stack->depth || place.owner == RW_OWNER_PROGRAM)
            stack->sites[stack->depth++] = place.site;
    }
    return stack->depth < rw_stack_depth && count == wanted;
}

static uint64_t number_stack(struct rw_stack *stack)
{
    uint64_t hash = rw_hash_bytes(0, stack->sites, stack->depth * sizeof *stack->sites);
    pthread_mutex_t *tables = rw_lock_tables();
    stack->id = (uint32_t)rw_map_get(&stack_numbers, hash);
    if (!stack->id && stack_numbers.count < MOST_STACKS &&
        rw_map_put(&stack_numbers, hash, stack_numbers.count + 1)) {
        stack->id = (uint32_t)stack_numbers.count;
        RW_WRITE(rw_writer_stack(writer, stack));
    }
    rw_unlock(tables);
    return stack->id ? rw_site(RW_STACK_MODULE, stack->id) : stack->sites[0];
}

uint64_t rw_unwind_to_site(struct rw_thread *thread, const void *return_address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct rw_place caller = rw_caller(thread, return_address);
    struct rw_stack stack;
    stack.depth = 0;
    int program_errno = errno;
    if (caller.owner == RW_OWNER_MPI4PY) {
        rw_python_stack(&stack, rw_stack_depth);
    } else {
        pthread_once(&once, load_unwinder);
        if (backtrace && collect_frames(thread, return_address, USUAL_LAYERS, &stack))
            collect_frames(thread, return_address, MOST_LAYERS, &stack);
    }
    uint64_t site = stack.depth > 1 ? number_stack(&stack)
                    : stack.depth   ? stack.sites[0]
                                    : caller.site;
    errno = program_errno;
    return site;
}
