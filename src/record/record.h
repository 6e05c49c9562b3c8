/* What every form yields. A record always has its key. Its board and its fields are made only when
 * somebody asks, and then once. All of it lasts only for the call that hands it over. */
#pragma once

#include "chess/validity.h"
#include "kernel/kernel.h"
#include "record/fields.h"

#define RECORD_MAX (16 * MIB)
#define NESTING_MAX 256

/* A position's place in a game, and the move played from it, both in the key's orientation. */
typedef struct {
    uint64_t number; /* from 1; 0 outside PGN */
    uint32_t ply;
    bool has_move;
    move next;
    game_result result;
    /* Only says that a side line starts here; the position itself was already yielded. */
    bool is_branch;
} game_step;

typedef struct record record;

/* What a form can tell about the record that it is handing over. Any may be NULL. */
typedef struct {
    void (*fill_fields)(const record *of, fields *into);
    /* A column, member, opcode or tag; without data where the record has none of that name. */
    span (*named_field)(const record *of, const char *name);
    /* The place in `escaped` of a byte of `written`. */
    const char *(*escaped_place)(span escaped, size_t offset);
} record_details;

/* What has been worked out about a worker's current record. */
typedef struct {
    const kernel *simd;
    const record_details *details;
    void *reader; /* for `details` */
    keyed_fen keyed;
    bool has_parsed;
    bool has_fields;
    const board *position; /* NULL where it is that of `parsed` */
    fen parsed;
    fields known;
} record_cache;

struct record {
    span raw; /* the whole record, with its line end */
    uint64_t line;
    span written; /* the FEN in the input, if it has one */
    span escaped; /* the JSON string in `raw`, where `written` is an unescaped copy of it */
    span key;
    span spelling;
    span label;
    unsigned dropped;
    bool chess960;
    bool played;
    game_step game;
    record_cache *cache;
};

typedef struct {
    span raw;
    uint64_t line;
    problem_code code;
    const char *message;
    uint64_t fault_line;
    uint64_t fault_column;
    bool continues; /* more bytes of a record that was too long to hold */
} rejection;

typedef enum { ASIDE_PREAMBLE, ASIDE_REPEATED_HEADER, ASIDE_FILTERED } aside_kind;

typedef struct {
    void (*accept)(void *context, const record *accepted);
    void (*reject)(void *context, const rejection *rejected);
    void (*set_aside)(void *context, span raw, aside_kind kind);
    void *context;
} record_sink;

/* The FEN as written, before any moves; NULL where the record has none. */
static inline const fen *record_fen(const record *of) {
    record_cache *cache = of->cache;
    if (!of->written.size)
        return NULL;
    if (!cache->has_parsed)
        cache->simd->parse_tidy_fen(&cache->keyed, &cache->parsed);
    cache->has_parsed = true;
    return &cache->parsed;
}

/* The position that the key stands for, in the record's own orientation. */
static inline const board *record_board(const record *of) {
    return of->cache->position ? of->cache->position : &record_fen(of)->position;
}

static inline span record_packed_key(const record *of, char room[PACKED_KEY_ROOM]) {
    return of->cache->simd->pack_key(of->key, room);
}

const fields *record_fields(const record *of);

/* As `named_field`; valid until the next call. */
span record_field(const record *of, const char *name);

/* Adds what `check` calls errors in the record's written FEN. */
void record_find_errors(const record *of, findings *list);

/* Where in `raw` a place in `written` lies; a place in `raw` is returned as it is. */
const char *record_origin(const record *of, const char *at);

void record_locate(const record *of, const char *at, uint64_t *line, uint64_t *column);

/* Appends the record with its FEN's first four fields made clean. */
void record_append_fixed(buffer *to, const record *of, const key_rules *rules);
