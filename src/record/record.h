/* What every form yields. All spans last only for the call that hands them over. */
#pragma once

#include "chess/notation.h"
#include "kernel/kernel.h"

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

typedef struct {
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
} record;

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

/* Where in `raw` a place in `written` lies; a place in `raw` is returned as it is. */
const char *record_origin(const record *of, const char *at);

void record_locate(const record *of, const char *at, uint64_t *line, uint64_t *column);

/* Appends the record with its FEN's first four fields made clean. */
void record_append_fixed(buffer *to, const record *of, const key_rules *rules);
