/* Turns a wrapper's return address into the site of the user's call. */
#ifndef RW_RECORD_SITES_H
#define RW_RECORD_SITES_H

#include "record/modules.h"
#include "record/thread.h"

/* How many frames a site keeps. Set before recording starts. */
extern uint32_t rw_stack_depth;

/* A thread remembers a place as one word, with the owner in bits that no offset reaches. */
enum { RW_OWNER_SHIFT = 45, RW_OWNER_MASK = 7 };

RW_APART uint64_t rw_remember_caller(struct rw_thread *thread, const void *return_address);

RW_INLINE struct rw_place rw_caller(struct rw_thread *thread, const void *return_address)
{
    uint64_t word = rw_map_get(&thread->callers, (uintptr_t)return_address);
    if (RW_RARELY(!word))
        word = rw_remember_caller(thread, return_address);
    return (struct rw_place){word & ~((uint64_t)RW_OWNER_MASK << RW_OWNER_SHIFT),
                             (enum rw_owner)(word >> RW_OWNER_SHIFT & RW_OWNER_MASK)};
}

RW_APART uint64_t rw_unwind_to_site(struct rw_thread *thread, const void *return_address,
                                    const void *frame);

RW_INLINE uint64_t rw_call_site(struct rw_thread *thread, const void *return_address,
                                const void *frame)
{
    struct rw_place caller = rw_caller(thread, return_address);
    if (caller.owner == RW_OWNER_PROGRAM && rw_stack_depth == 1)
        return caller.site;
    return rw_unwind_to_site(thread, return_address, frame);
}

#endif
