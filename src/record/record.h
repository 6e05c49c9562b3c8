/* A record is one position as an input gave it: a line, a row, a training entry, or a step of a
 * game. Every form yields records, so nothing after the reader needs to know the form.
 *
 * A record always has its key. Its label is the text that names it in a report. Its fields are
 * the values beside the position, such as the score, the result and the move (fields.h). The
 * board and the fields are made only when somebody asks, and then once. All of it lasts only for
 * the call that hands the record over. --where selects records by their terms (where.h,
 * terms.h). */
#pragma once

#include "chess/validity.h"
#include "chess/whole_game.h"
#include "kernel/kernel.h"
#include "record/fields.h"
#include "record/value_notes.h"

#define RECORD_MAX (16 * MIB)
#define NESTING_MAX 256

typedef enum {
    STEP_RECORD,
    STEP_BRANCH, /* no record: a side line starts at a position that was yielded already */
    STEP_PASSING /* no record: a position of the game that was just yielded whole */
} step_kind;

/* A position's place in a game, and the move played from it, both in the key's orientation. */
typedef struct {
    uint64_t number;         /* from 1; 0 outside games */
    const whole_game *whole; /* NULL outside games */
    uint32_t ply;
    uint32_t later; /* how many more positions of the main line it stands for */
    step_kind kind;
    bool in_side_line;
    bool has_move;
    move next;
    game_result result;
} game_step;

typedef struct record record;

/* What a form can tell about the record that it is handing over. Any may be NULL. */
typedef struct {
    void (*fill_fields)(const record *of, fields *into);
    /* A column, member, opcode or tag; without data where the record has none of that name. */
    span (*named_field)(const record *of, const char *name);
    /* The place in `escaped` of a byte of `written`. */
    const char *(*escaped_place)(span escaped, size_t offset);
    /* For a game: each tag's name and value, both with a terminator. */
    void (*append_tags)(const record *of, buffer *to);
    /* The column of a place, for a record that is one row whatever its cells hold. */
    uint64_t (*column_of)(const record *of, const char *at);
} record_details;

/* What has been worked out about a worker's current record. */
typedef struct {
    const kernel *simd;
    const key_rules *rules;
    const record_details *details;
    void *reader; /* for `details` */
    keyed_fen keyed;
    /* Once a board or a key in flight has been asked for, the kernel packs each tidy FEN as it
     * checks it. */
    board_key packed;
    bool wants_packed;
    bool has_packed;
    bool is_unturned; /* `keyed` was made without the symmetry and --ignore, as nobody needs its
                         text */
    bool has_parsed;
    bool has_fields;
    bool has_tag_numbers;
    bool is_counted;
    uint8_t assumed_fields; /* the bits of `known.has` that --assume has set */
    const board *position;  /* NULL where it is that of `parsed` */
    span unplayed;          /* what is left of the record's list of moves */
    uint64_t elo;           /* these two are 0 where unknown */
    uint64_t year;
    placement_cache ranks;
    fen parsed;
    fields known;
    const fields *assumed; /* what a record gets in the place of a field that it lacks */
    value_notes notes;     /* on all the worker's records since they were last taken away */
} record_cache;

struct record {
    span raw; /* the whole record, with its line end */
    uint64_t line;
    span written; /* the FEN in the input, if it has one */
    span escaped; /* the JSON string in `raw`, where `written` is an unescaped copy of it */
    span key;     /* this and the next are empty for a board that a job needs no text of */
    span spelling;
    span label;
    unsigned dropped;
    bool chess960;
    bool played;
    bool is_skipped; /* as IS_SKIPPED, known without the other fields */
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
    bool continues; /* more bytes of a record that was rejected already */
    bool is_fatal;  /* what follows cannot be trusted */
    bool is_part;   /* a side line, whose game is read without it */
    bool is_open;   /* it lacks its end, so bytes that are put after it may be read as part of it */
} rejection;

typedef enum { ASIDE_PREAMBLE, ASIDE_REPEATED_HEADER, ASIDE_LOW_RATED, ASIDE_UNWANTED } aside_kind;

typedef struct {
    void (*accept)(void *context, const record *accepted);
    /* May be NULL where only single FENs are identified. */
    void (*reject)(void *context, const rejection *rejected);
    /* Only an unwanted record has more than its raw bytes. */
    void (*set_aside)(void *context, const record *of, aside_kind kind);
    void *context;
    /* For a doubt about a record that is read all the same. May be NULL. */
    void (*remark)(void *context, const record *of, const problem *found);
    /* The reader has added that many tidy lines to its batch, from this line on. `rows` is NULL
     * where the kernel has found them. */
    void (*accept_lines)(void *context, const tidy_row *rows, size_t count, uint64_t line);
} record_sink;

/* For a record whose form holds a board, and no FEN. */
void record_parse_spelling(const record *of);

/* The FEN as written, before any moves; NULL where the record has none. */
static inline const fen *record_fen(const record *of) {
    record_cache *cache = of->cache;
    if (!of->written.size)
        return NULL;
    if (!cache->has_parsed && cache->position)
        record_parse_spelling(of);
    else if (!cache->has_parsed)
        cache->simd->parse_tidy_fen(&cache->keyed, cache->has_packed ? &cache->packed : NULL,
                                    &cache->parsed);
    cache->has_parsed = cache->wants_packed = true;
    return &cache->parsed;
}

/* The position that the key stands for, in the record's own orientation. */
static inline const board *record_board(const record *of) {
    return of->cache->position ? of->cache->position : &record_fen(of)->position;
}

static inline span record_board_key(const record *of, board_key *key) {
    record_cache *cache = of->cache;
    cache->wants_packed = true;
    if ((cache->position || cache->is_unturned) && !has_least_image(cache->rules))
        cache->simd->key_from_board(record_board(of), cache->rules, key);
    else if (cache->has_packed && !cache->position && !cache->keyed.room.image)
        *key = cache->packed;
    else
        cache->simd->key_from_text(of->key, key);
    return board_key_span(key);
}

static inline void record_batch_key(const record *of, bool hashes_text, batch_key *into) {
    record_board_key(of, &into->key);
    into->hash = hashes_text ? hash_of(of->key) : board_key_hash(&into->key);
}

/* The symmetry that takes the record's position to its key. */
static inline int record_image(const record *of) {
    return of->cache->keyed.room.image;
}

const fields *record_fields(const record *of);
/* For a record that is read a second time, and whose fields were counted the first. */
void record_fields_again(const record *of);

/* A position that a game only passes is no record, and so has no value to lose. */
static inline void record_doubt(const record *of, doubt_kind kind, doubt_cause cause, span value) {
    if (of->game.kind == STEP_RECORD && !of->cache->is_counted)
        value_notes_doubt(&of->cache->notes, kind, cause, of->line, value);
}

/* False for a FEN without a move number, and for a form that has no room for one. */
bool record_has_ply(const record *of);

/* The lower of the two ratings, and the year. Both are 0 where unknown. */
uint64_t record_elo(const record *of);
uint64_t record_year(const record *of);

/* The moves that solve it: what is left of its list, a game's main line, `pv` or `bm`. They may be
 * in `room`, and need not be legal. */
span record_solution(const record *of, buffer *room);

/* Its FEN with clean fields, in its own orientation. Use key_with_clocks() for the other two. */
void record_clean_fen(const record *of, const key_rules *rules, castling_style style,
                      position_key *into);

/* As `named_field`; valid until the next call. */
span record_field(const record *of, const char *name);

/* Adds what `check` calls errors in the record's written FEN. */
void record_find_errors(const record *of, findings *list);

/* Where in `raw` a place in `written` lies; a place in `raw` is returned as it is. */
const char *record_origin(const record *of, const char *at);

void record_locate(const record *of, const char *at, uint64_t *line, uint64_t *column);

/* Appends the record with its FEN's first four fields made clean. */
void record_append_fixed(buffer *to, const record *of, const key_rules *rules,
                         castling_style style);
