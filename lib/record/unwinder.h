/* libunwind, loaded when a call first needs it. */
#ifndef RW_RECORD_UNWINDER_H
#define RW_RECORD_UNWINDER_H

#include <stddef.h>

/* Ahead of need. */
void rw_load_unwinder(void);
/* Fills in return addresses, innermost first, and returns how many. None without libunwind. */
int rw_backtrace(void **addresses, int most);
/* For the running function that this address returns into: how far above its stack pointer its
 * caller's is, if that can never change and its own return address lies just below. Otherwise 0. */
size_t rw_fixed_frame_size(const void *return_address);

#endif
