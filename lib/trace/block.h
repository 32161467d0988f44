/* Builds one checksummed block out of compressed sections. */
#ifndef RW_TRACE_BLOCK_H
#define RW_TRACE_BLOCK_H

#include "trace/bytes.h"
#include "trace/format.h"

#define ZLIB_CONST
#include <zlib.h>

/* The recorder loads zlib privately, so the writer reaches it through pointers. */
struct rw_zlib {
    __typeof__(deflateInit2_) *init;
    __typeof__(deflateReset) *reset;
    __typeof__(deflateParams) *params;
    __typeof__(deflate) *deflate;
    __typeof__(deflateEnd) *end;
    __typeof__(crc32) *crc32;
};

struct rw_block {
    struct rw_buffer bytes; /* header and payload */
    struct rw_zlib zlib;
    z_stream stream;
};

/* False without memory. */
bool rw_block_init(struct rw_block *block, const struct rw_zlib *zlib);
void rw_block_free(struct rw_block *block);

void rw_block_begin(struct rw_block *block);
/* Moves the section's bytes into the block, and leaves it empty. The strategy is zlib's. */
void rw_block_add(struct rw_block *block, struct rw_buffer *section, int strategy);
/* False if memory ran out since the beginning, or the block is too large. */
bool rw_block_end(struct rw_block *block, enum rw_block_type type);

#endif
