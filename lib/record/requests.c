#include "record/requests.h"

#include <stdlib.h>

struct entry {
    struct rw_request request;
    uint64_t serial;
    struct entry *older; /* with the same key, or the next spare one */
};

static struct rw_map table;
static struct entry *spare;
static uint64_t last_serial;

static struct entry *newest(rw_word key)
{
    return (struct entry *)(uintptr_t)rw_map_get(&table, key);
}

static struct entry *add_entry(rw_word key, struct entry *older)
{
    struct entry *entry = spare ? spare : calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    spare = entry;
    if (!rw_map_put(&table, key, (uintptr_t)entry))
        return NULL;
    spare = entry->older;
    entry->older = older;
    return entry;
}

void rw_request_add(rw_word key, const struct rw_request *request)
{
    pthread_mutex_t *tables = rw_lock_tables();
    /* Sends that complete at once all share one handle, and have nothing left to report. */
    struct entry *entry = newest(key);
    if (!entry || entry->request.message.role == RW_ROLE_POST || entry->request.persistent)
        entry = add_entry(key, entry);
    if (entry) {
        entry->request = *request;
        entry->serial = last_serial + 1;
        __atomic_store_n(&last_serial, entry->serial, __ATOMIC_RELAXED);
    }
    rw_unlock(tables);
    if (!entry)
        rw_stop(RW_NO_MEMORY);
}

void rw_request_release(struct rw_request *request)
{
    rw_comm_release(request->comm);
    if (request->persistent)
        free(request->on_start.items);
}

uint64_t rw_requests_mark(void)
{
    return __atomic_load_n(&last_serial, __ATOMIC_RELAXED);
}

struct rw_request *rw_request_find(rw_word key, uint64_t mark)
{
    struct entry *entry = newest(key);
    while (entry && entry->serial > mark)
        entry = entry->older;
    return entry ? &entry->request : NULL;
}

bool rw_request_take(rw_word key, uint64_t mark, struct rw_request *taken)
{
    struct entry *entry = newest(key), *newer = NULL;
    for (; entry && entry->serial > mark; entry = entry->older)
        newer = entry;
    if (!entry)
        return false;
    *taken = entry->request;
    if (newer)
        newer->older = entry->older;
    else if (entry->older)
        rw_map_probe(&table, key)->value = (uintptr_t)entry->older;
    else
        rw_map_remove(&table, key);
    entry->older = spare;
    spare = entry;
    return true;
}
