#include "base/map.h"

#include <stdlib.h>
#include <string.h>

static bool grow(struct rw_map *map)
{
    struct rw_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 64};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *rw_map_probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool rw_map_put(struct rw_map *map, uint64_t key, uint64_t value)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct rw_map_entry *entry = rw_map_probe(map, key);
    map->count += !entry->value;
    *entry = (struct rw_map_entry){key, value};
    return true;
}

void rw_map_remove(struct rw_map *map, uint64_t key)
{
    if (!map->count)
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(rw_map_probe(map, key) - map->entries);
    if (!map->entries[hole].value)
        return;
    /* Later entries that probed past the hole move into it, so no tombstones pile up. */
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - rw_map_home(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
}

void rw_map_clear(struct rw_map *map)
{
    if (map->count)
        memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void rw_map_free(struct rw_map *map)
{
    free(map->entries);
    *map = (struct rw_map){0};
}

uint64_t rw_hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t left = length - at;
        memcpy(&word, (const char *)bytes + at, left < sizeof word ? left : sizeof word);
        hash = rw_hash_word(hash, word);
    }
    return rw_hash_word(hash, length);
}
