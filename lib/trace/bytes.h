/* Variable-length integers and strings: a buffer to put them in and a cursor to get them back.
 * Both remember a failure, so a caller checks once, after the last item. */
#ifndef RW_TRACE_BYTES_H
#define RW_TRACE_BYTES_H

#include "base/array.h"

#include <stdint.h>

enum { RW_MAX_VARINT = 10 };

struct rw_buffer {
    uint8_t *items;
    size_t count, capacity;
    bool failed; /* out of memory */
};

struct rw_cursor {
    const uint8_t *at, *end;
    bool failed; /* past the end, or a value out of range; further reads give 0 */
};

static inline uint64_t rw_zigzag(uint64_t twos_complement)
{
    return twos_complement << 1 ^ (0 - (twos_complement >> 63));
}

static inline uint64_t rw_unzigzag(uint64_t coded)
{
    return coded >> 1 ^ (0 - (coded & 1));
}

/* Needs room for RW_MAX_VARINT bytes. Returns the position after the number. */
static inline uint8_t *rw_store_number(uint8_t *at, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

/* Room for `length` more bytes at the end, which the caller adds to count; NULL on failure. */
uint8_t *rw_buffer_room(struct rw_buffer *buffer, size_t length);
void rw_put_raw(struct rw_buffer *buffer, const void *bytes, size_t length);
void rw_put_number(struct rw_buffer *buffer, uint64_t number);
void rw_put_signed(struct rw_buffer *buffer, int64_t number);
void rw_put_string(struct rw_buffer *buffer, const void *bytes, size_t length);

uint64_t rw_get_number(struct rw_cursor *cursor);
uint32_t rw_get_bounded(struct rw_cursor *cursor, uint64_t most);
int32_t rw_get_signed(struct rw_cursor *cursor, int32_t least, int32_t most);
/* The next `length` bytes, as a cursor of their own. */
struct rw_cursor rw_get_raw(struct rw_cursor *cursor, uint64_t length);
struct rw_cursor rw_get_string(struct rw_cursor *cursor);

static inline size_t rw_cursor_left(const struct rw_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

#endif
