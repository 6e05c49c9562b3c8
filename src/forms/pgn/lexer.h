/* PGN as tokens, and the one rule for where a game ends: at a tag after its moves or with the name
 * of its first tag, at a word after its result, or at a new "1." that starts a line. It does not
 * end where its own moves plainly go on. */
#pragma once

#include "chess/movetext.h"

typedef enum {
    PGN_TAG,
    PGN_WORD,
    PGN_COMMENT,
    PGN_STRAY,
    PGN_OPEN,
    PGN_CLOSE,
    PGN_RESULT,
    PGN_BAD,
    PGN_END
} pgn_kind;

typedef struct {
    pgn_kind kind;
    game_result result;
    span text;        /* a tag's name */
    span value;       /* a tag's, still escaped */
    const char *flaw; /* what is wrong with a PGN_BAD, or was repaired in any other */
} pgn_token;

typedef struct {
    const char *begin;
    const char *at;
    const char *end;
    bool is_all;            /* else a comment or tag that is open at `end` may yet close */
    bool is_list;           /* the moves of one game in a cell, perhaps as an array */
    bool skims;             /* only the ends of games matter */
    const char *next_brace; /* the next }, remembered so that unclosed comments cost no rescans */
    /* The game being read: */
    const char *game;
    span first_tag;
    size_t depth;
    unsigned moves; /* counted up to 2 */
    bool has_words;
    bool has_numbers;
    bool has_result;
} pgn_lexer;

static inline pgn_lexer pgn_begin(span text, bool is_all) {
    return (pgn_lexer){
        .begin = text.data, .at = text.data, .end = span_end(text), .is_all = is_all};
}

/* Call after PGN_END, which leaves `game` NULL if there was no game. */
static inline void pgn_next_game(pgn_lexer *lexer) {
    lexer->game = NULL;
    lexer->first_tag = (span){0};
    lexer->depth = lexer->moves = 0;
    lexer->has_words = lexer->has_numbers = lexer->has_result = false;
}

pgn_token pgn_next(pgn_lexer *lexer);

/* ---- The text of one tag, and of the wrappers that forums put around games ---- */

/* The name after the bracket that `text` starts with; empty where there is none. */
span pgn_tag_name(span text);

/* True when `text` starts with `[Name "`. */
bool pgn_starts_tag(span text);

/* Takes the tag of that name off `text`. It takes all of `text` where more of it might still change
 * the reading, unless that `is_all`. */
pgn_token pgn_take_tag(span *text, span name, bool is_all);

/* The size of the `[pgn]`, `[/code]`, `<pgn>` or Markdown fence that `text` starts with, or 0. */
size_t pgn_wrapper_size(span text);
