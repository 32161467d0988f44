#include "record/requests.h"

#include <stdlib.h>

struct rw_request_table rw_requests;

struct rw_request *rw_request_make_entry(rw_word key, struct rw_request *older)
{
    struct rw_request *request = calloc(1, sizeof *request);
    if (!request || !rw_map_put(&rw_requests.newest, key, (uintptr_t)request)) {
        free(request);
        rw_stop(RW_NO_MEMORY);
        return NULL;
    }
    request->older = older;
    if (older)
        request->shares_key = older->shares_key = true;
    return request;
}

void rw_request_drop_entry(rw_word key, struct rw_request *request)
{
    struct rw_request *newer = rw_request_newest(key);
    while (newer && newer->older != request)
        newer = newer->older;
    if (newer)
        newer->older = request->older;
    else if (request->older)
        rw_map_probe(&rw_requests.newest, key)->value = (uintptr_t)request->older;
    else
        rw_map_remove(&rw_requests.newest, key);
    if (request->persistent)
        free(request->on_start.items);
    free(request);
}

struct rw_request *rw_request_move(rw_word key, struct rw_request *request, rw_word new_key)
{
    struct rw_request *moved = rw_request_add(new_key);
    if (moved) {
        struct rw_request entry = *moved;
        *moved = *request;
        moved->serial = entry.serial;
        moved->older = entry.older;
        moved->shares_key = entry.shares_key;
        request->comm = NULL;
        request->on_start.items = NULL;
    }
    rw_request_remove(key, request);
    return moved;
}
