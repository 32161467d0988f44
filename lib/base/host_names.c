#include "base/host_names.h"

#include "base/counters.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum likeness { UNLIKE, WITHOUT_DOMAIN, WITHOUT_CASE, EXACT };

/* A first label that is all digits is the start of an address, which has no domain. */
static uint64_t key_of(const char *name, enum likeness likeness)
{
    bool whole = likeness > WITHOUT_DOMAIN || name[strspn(name, "0123456789")] == '.';
    uint64_t key = rw_hash_word(0, likeness);
    for (; *name && (whole || *name != '.'); name++) {
        int letter = (unsigned char)*name;
        key = rw_hash_word(key, (uint64_t)(likeness == EXACT ? letter : tolower(letter)));
    }
    return key;
}

/* A key's value has its last host, counted from 1, and in the upper half the one before that. */
struct rw_host_index rw_index_hosts(const struct rw_intern *hosts)
{
    struct rw_host_index index = {.hosts = hosts};
    for (size_t number = 0; number < hosts->keys.count; number++) {
        for (enum likeness likeness = EXACT; likeness > UNLIKE; likeness--) {
            uint64_t key = key_of(hosts->keys.items[number].bytes, likeness);
            rw_map_set(&index.spellings, key,
                       rw_map_get(&index.spellings, key) << 32 | (number + 1));
        }
    }
    return index;
}

void rw_host_index_free(struct rw_host_index *index)
{
    rw_map_free(&index->spellings);
}

static const char *host_at(const struct rw_host_index *index, size_t number)
{
    return index->hosts->keys.items[number].bytes;
}

/* Returns the likeness, or -1. */
static int find(const struct rw_host_index *index, const char *name, int32_t *number,
                struct rw_error *error)
{
    *number = RW_NO_HOST;
    for (enum likeness likeness = EXACT; name && likeness > UNLIKE; likeness--) {
        uint64_t found = rw_map_get(&index->spellings, key_of(name, likeness));
        if (found >> 32)
            return RW_FAIL(error, "the host %s could be %s or %s", name,
                           host_at(index, (found >> 32) - 1), host_at(index, (uint32_t)found - 1));
        if (found) {
            *number = (int32_t)found - 1;
            return (int)likeness;
        }
    }
    return UNLIKE;
}

int rw_find_host(const struct rw_host_index *index, const char *name, int32_t *number,
                 struct rw_error *error)
{
    return find(index, name, number, error) < 0 ? -1 : 0;
}

/* The first and the last of the names that match a host best. */
struct claim {
    int likeness;
    int32_t first, last;
};

int rw_match_hosts(const struct rw_intern *hosts, const char *const *names, int32_t count,
                   int32_t *numbers, struct rw_error *error)
{
    struct rw_host_index index = rw_index_hosts(hosts);
    struct claim *claims = rw_allocate(hosts->keys.count, sizeof *claims);
    int status = 0;
    for (int32_t i = 0; !status && i < count; i++) {
        int likeness = find(&index, names[i], &numbers[i], error);
        if (likeness <= UNLIKE)
            status = likeness;
        else if (likeness > claims[numbers[i]].likeness)
            claims[numbers[i]] = (struct claim){likeness, i, i};
        else if (likeness == claims[numbers[i]].likeness)
            claims[numbers[i]].last = i;
    }
    for (int32_t i = 0; !status && i < count; i++) {
        const struct claim *claim = numbers[i] == RW_NO_HOST ? NULL : &claims[numbers[i]];
        if (!claim || claim->first != i)
            numbers[i] = RW_NO_HOST;
        else if (claim->last != i)
            status = RW_FAIL(error, "the host %s could be %s or %s",
                             host_at(&index, (size_t)numbers[i]), names[i], names[claim->last]);
    }
    free(claims);
    rw_host_index_free(&index);
    return status;
}
