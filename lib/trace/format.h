/* The layout of a trace file, as share/doc/trace-format.md specifies it. */
#ifndef RW_TRACE_FORMAT_H
#define RW_TRACE_FORMAT_H

#include "base/speed.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The header and the open block are updated in place through a mapping, so their little-endian
 * layouts have to be the machine's own. */
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "rankwise needs a 64-bit little-endian machine"
#endif

#define RW_MAGIC "\x89RWT\r\n\x1a\n"
#define RW_BLOCK_MAGIC "RWbk"

enum {
    RW_FORMAT_VERSION = 1,
    RW_MAX_RANKS = 1 << 24,
    RW_MAX_BLOCK_BYTES = 1 << 28, /* stored, and for each section once inflated */
    RW_MAX_ROWS = 1 << 22,
    RW_MAX_STACK = 32,
    RW_BLOCK_EVENTS = 8192,
    RW_EVENT_NANOSECONDS = 1000, /* single events are timed to this; totals to the nanosecond */
    RW_SLOTS = 16,
    RW_SLOT_PEERS = 9,
};

/* A peer is a world rank or one of these. */
enum { RW_PEER_ANY = -1, RW_PEER_NONE = -2, RW_PEER_OUTSIDE = -3 };

/* Communicators are numbered from 1 within a file. */
enum { RW_NO_COMM = 0 };

/* A site is a module's number in the top 16 bits and an address in its file (or a line, for a
 * script) in the rest. Module 0 is unknown code, and RW_STACK_MODULE holds stack numbers. */
enum { RW_STACK_MODULE = 0xFFFF };

static inline uint64_t rw_site(uint64_t module, uint64_t offset)
{
    return module << 48 | (offset & 0xFFFFFFFFFFFFU);
}

static inline uint32_t rw_site_module(uint64_t site)
{
    return (uint32_t)(site >> 48);
}

static inline uint64_t rw_site_offset(uint64_t site)
{
    return site & 0xFFFFFFFFFFFFU;
}

enum rw_role {
    RW_ROLE_NONE,       /* moves no data */
    RW_ROLE_POLL,       /* a run of failed polls; extra is their number */
    RW_ROLE_SEND,       /* a message to peer */
    RW_ROLE_CANCELLED,  /* takes back an earlier RW_ROLE_SEND */
    RW_ROLE_POST,       /* a receive that an RW_ROLE_RECEIVE will complete */
    RW_ROLE_RECEIVE,    /* a message from peer; extra is n if it completes the nth last post */
    RW_ROLE_COLLECTIVE, /* bytes contributed, extra received; peer is the root */
    RW_ROLE_SPREAD,     /* a collective that sends each member an equal share of bytes */
    RW_ROLE_BLOCK,      /* what the collective before it sends to peer */
    RW_ROLE_DONE,       /* a non-blocking collective completed */
    RW_ROLE_PUT,        /* one-sided, to peer */
    RW_ROLE_GET,        /* one-sided, from peer */
    RW_ROLE_COUNT
};

/* What repeats from event to event. */
struct rw_key {
    uint64_t site;
    uint32_t comm;
    int32_t peer;
    uint16_t function;
    uint16_t thread;
    uint8_t role;
    uint8_t size_class; /* the bit length of the message's size */
    uint16_t is_call;   /* 0 for a further part of the call before it, which has no time */
};

/* The exact totals of one key. */
struct rw_row {
    struct rw_key key;
    uint64_t count;
    uint64_t bytes;
    uint64_t received; /* by collectives */
    uint64_t time;     /* ticks in the open block, nanoseconds everywhere else */
};

/* The open block has no checksum, and damage there shows as totals that no job could reach. */
static inline bool rw_row_is_possible(const struct rw_row *row)
{
    return (row->count | row->bytes | row->received) >> 56 == 0;
}

struct rw_event {
    uint32_t row;
    int32_t tag;
    uint64_t bytes;
    uint64_t extra;
    uint64_t start, duration; /* ticks in the open block, then nanoseconds since the rank began */
};

/* The call that a thread is in, or else the last one that it made. */
struct rw_slot {
    uint64_t start; /* ticks; 0 outside MPI */
    uint64_t site;
    uint32_t function;
    uint32_t comm;
    uint32_t peer_count;
    int32_t peers[RW_SLOT_PEERS];
};

enum rw_state { RW_STATE_OPEN, RW_STATE_FINISHED, RW_STATE_STOPPED };
enum { RW_FLAG_SPAWNED = 1 };

/* Written once, and covered by the header's checksum. */
struct rw_identity {
    char magic[8];
    uint32_t version;
    uint32_t rank, world_size;
    uint32_t flags;
    uint64_t job_key; /* the same in all files of a run */
    uint64_t start_unix_ns;
    uint64_t start_node_ns; /* CLOCK_MONOTONIC_RAW, which the ranks of a node share */
    uint64_t start_ticks;
};

/* Rewritten as the trace grows. */
struct rw_progress {
    uint64_t blocks_end;
    uint64_t open_offset; /* of the open block: RW_BLOCK_EVENTS events, then its rows */
    double ns_per_tick;
    uint64_t last_ticks;      /* when the latest call ended */
    uint64_t paused_ticks;    /* between MPI_Pcontrol calls, up to then */
    uint64_t events_until_ns; /* when the size budget ran out, or 0 */
    uint32_t sequence;        /* the number that the open block gets when it is sealed */
    uint32_t row_count, event_count;
    uint32_t state;
};

struct rw_header {
    struct rw_identity identity;
    uint32_t checksum;
    uint32_t padding;
    struct rw_progress progress;
    struct rw_slot slots[RW_SLOTS];
};

enum rw_block_type {
    RW_BLOCK_CALLS = 1,
    RW_BLOCK_FACTS,
    RW_BLOCK_MODULE,
    RW_BLOCK_STACK,
    RW_BLOCK_COMM,
    RW_BLOCK_COMM_NAME,
    RW_BLOCK_END,
};

struct rw_block_header {
    char magic[4];
    uint32_t checksum; /* of the rest of this header and the payload */
    uint32_t type;
    uint32_t length;
};

enum {
    RW_BLOCK_CHECKED_FROM = offsetof(struct rw_block_header, type),
    RW_OPEN_ROWS_OFFSET = RW_BLOCK_EVENTS * sizeof(struct rw_event),
};

/* The sections of a calls block, and the coding of the last three. */
enum { RW_SECTION_TOTALS, RW_SECTION_ORDER, RW_SECTION_TIMES, RW_SECTION_LONG_TIMES, RW_SECTIONS };
enum { RW_NEW_BYTES = 1, RW_NEW_TAG = 2, RW_NEW_EXTRA = 4, RW_ROW_SHIFT = 3, RW_LONG_TIME = 15 };

_Static_assert(sizeof(struct rw_key) == 24 && sizeof(struct rw_row) == 56, "row layout");
_Static_assert(sizeof(struct rw_event) == 40 && sizeof(struct rw_slot) == 64, "event layout");
_Static_assert(offsetof(struct rw_header, slots) == 128, "header layout");

RW_INLINE uint8_t rw_size_class(uint64_t bytes)
{
    return (uint8_t)(bytes ? 64 - __builtin_clzll(bytes) : 0);
}

#endif
