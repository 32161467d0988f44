#include "base/intern.h"

#include "base/counters.h"

#include <stdlib.h>
#include <string.h>

size_t rw_intern(struct rw_intern *table, const void *bytes, size_t length)
{
    uint64_t hash = rw_hash_bytes(0, bytes, length);
    for (uint64_t found; (found = rw_map_get(&table->index, hash)); hash++) {
        const struct rw_interned *key = &table->keys.items[found - 1];
        if (key->length == length && (!length || memcmp(key->bytes, bytes, length) == 0))
            return found - 1;
    }
    void *copy = rw_allocate(length + 1, 1);
    if (length)
        memcpy(copy, bytes, length);
    *RW_PUSH(&table->keys) = (struct rw_interned){copy, length};
    rw_map_set(&table->index, hash, table->keys.count);
    return table->keys.count - 1;
}

const char *rw_intern_text(struct rw_intern *table, const char *text)
{
    if (!text)
        return NULL;
    size_t number = rw_intern(table, text, strlen(text));
    return table->keys.items[number].bytes;
}

void rw_intern_free(struct rw_intern *table)
{
    RW_EACH (key, &table->keys)
        free(key->bytes);
    free(table->keys.items);
    rw_map_free(&table->index);
    *table = (struct rw_intern){0};
}
