/* One game, from PGN or from a row of a table. It is first checked to its end, because a bad move
 * rejects all of it, and then yields what --take asks for. */
#pragma once

#include "forms/pgn/lexer.h"
#include "forms/reader.h"

typedef struct {
    board now;
    board before; /* a side line replaces the last move */
    uint32_t ply;
    uint32_t steps_before; /* how many steps of the game stand before the comments on `now` */
    bool has_move;
    bool is_pending; /* `now` is yet to be yielded */
    uint32_t moves_past_limit;
    uint32_t first_step; /* these two are of a side line's bracket */
    const char *opening;
} line_of_play;

/* A side line with a word that cannot be read. */
typedef struct {
    span text;
    problem fault;
} bad_line;

typedef struct {
    size_t steps_before;
    span text;
    bool is_past_limit; /* it is on the first move past --max-ply */
} game_comment;

/* The last score in a game's main line. It starts zeroed. */
typedef struct {
    uint32_t next_ply;
    comment_kind kind;
    int32_t score;
} score_trail;

typedef struct game {
    reader *in;
    record read;
    span fen_text;
    span result_tag;
    pgn_lexer words; /* as it was at the game's start */
    board start;
    board end;
    whole_game whole;
    line_of_play line;
    movetext text;
    bool reads_side_lines;
    bool awaits_result; /* which may yet show that its side lines are only annotation */
    size_t depth;
    size_t skipped_depth; /* of the side lines that are not read */
    const char *first_open;

    board beyond; /* the main line past --max-ply */
    size_t plies_beyond;
    bool has_lost_track;
    size_t step; /* of the move from the position being yielded, or SIZE_MAX */
    score_trail scores;
    const game_note *unread_notes; /* of a packed game; its comments are listed only on demand */
    size_t unread_count;
    problem fault;
} game;

/* The caller has set `in`, and the FEN's and the result's text. These return false for a fault. */
bool game_set_up(game *g, span variant);
bool game_check_moves(game *g, pgn_lexer *lexer, pgn_token first);
void game_take_comment(game *g, span comment);

/* In the place of those two. False, with nothing changed, where the reader has set the game up in
 * another way than the kernel has, or its results need a closer look. */
bool game_take_packed(game *g, const packed_game *packed, const buffer *details);
void game_list_comments(game *g);

/* For a game whose record has its raw bytes, line, number and label. */
void game_yield(game *g);

/* Sets `*chess960` as a variant's name asks. False for one that cannot be read. */
bool variant_apply(span name, bool has_fen, bool *chess960, problem *found);
bool is_variant_name(span name);

static inline void game_enter_side_line(game *g) {
    BUFFER_PUSH(&g->in->boards, &g->line);
    if (g->line.has_move)
        g->line = (line_of_play){
            .now = g->line.before, .ply = g->line.ply - 1, .steps_before = UINT32_MAX};
    g->line.is_pending = false;
}

static inline void game_leave_side_line(game *g) {
    buffer *stack = &g->in->boards;
    if (stack->size) {
        stack->size -= sizeof g->line;
        memcpy(&g->line, stack->data + stack->size, sizeof g->line);
    }
}

static ALWAYS_INLINE void game_advance(game *g, move played) {
    line_of_play *line = &g->line;
    if (g->reads_side_lines)
        line->before = line->now;
    move_play(&line->now, played);
    line->ply++;
    line->has_move = true;
}

/* ---- The tags that fendex uses ---- */

/* Reads them into the reader's `tags`. Returns the token after them and their `comments`, which are
 * those that follow the last tag. */
pgn_token tags_read(reader *in, pgn_lexer *lexer, span *comments);

/* The spans must last as long as the game. */
void tags_add(buffer *all, span name, span value);

/* The last of that name, as it is written; without data where there is none. */
span tag_written(const buffer *all, const char *name);

/* The last that has a value, or else no data. The values are in UTF-8, and without escapes. */
span tags_find(const buffer *all, const char *name, buffer *room);
void tags_append_all(const buffer *all, buffer *to);
/* What follows the tags in a game's text. */
span tags_skip(const buffer *all, span game_text);
bool tags_reach_elo(const buffer *all, uint64_t least);
span tags_label(reader *in);

/* The scores that comments hold. Both functions give the kind of comment that they have read, or
 * COMMENT_KINDS where there is no score in it. */

/* `[%eval 0.17]`, `[%eval 0.17/20]` or `[%eval 17,20]`, which is about the position after the move.
 */
comment_kind comment_read_eval(const record *of, span comment, fields *into);

/* `+0.31/15`, `-M5/20`, `+0.31 14/22` or `wv=0.31`, which is about the position before the move. */
comment_kind comment_read_engine(const record *of, span comment, fields *into);

/* Notes whether a position's score has the sign of the one before it. */
void score_trail_follow(score_trail *trail, const record *of, comment_kind kind,
                        const fields *known);
