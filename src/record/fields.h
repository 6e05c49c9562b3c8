/* What a record may have beside its position and label, and how text spells those values. */
#pragma once

#include "chess/movetext.h"

enum {
    HAS_SCORE = 1,
    HAS_MATE = 2, /* never together with a score */
    HAS_RESULT = 4,
    HAS_MOVE = 8,
    HAS_PLY = 16,
    IS_SKIPPED = 32,   /* trainers are to pass over the record, which has no score */
    LACKS_CLOCKS = 64, /* its form has no room for them */
    HAS_FRACTION =
        128 /* its result is no win, draw or loss, and `result` only the nearest of those */
};

/* The score that stands for IS_SKIPPED, and for a mate on the board, in the training forms. */
#define SKIP_SCORE 32002
#define MATE_SCORE 32000
/* Larger scores, infinite ones too, become this. */
#define SCORE_MAX 1000000000
/* Numbers from this size on are more likely centipawns than pawns. */
#define PAWNS_MOST 20
/* In EPD's `ce`, a score above the first is a mate in as many plies as it lacks of the second. */
#define EPD_SCORE_MAX 32000
#define EPD_MATE 32767
#define WHOLE_POINT 1000000000

/* Score, mate and result are White's. */
typedef struct {
    unsigned has;
    int32_t score; /* centipawns, or a training form's own units */
    int32_t mate;  /* in moves; 0 where the side to move is mated */
    game_result result;
    uint32_t fraction; /* of WHOLE_POINT */
    move best;         /* legal in the record's position */
    uint32_t ply;
    span best_text; /* one move or several, as written, legal or not */
    span avoid_text;
    span line_text; /* a line of play from the position */
} fields;

/* These two return false, and leave `to` alone, where `text` is no such value. */

/* `+56`, `0.31`, `cp 42` or `inf`, or a mate as `#-3`, `-M3` or `mate 3`. */
bool fields_read_score(fields *to, span text, bool in_pawns);
/* `1-0` and its like, `white`, `black` or `draw`. */
bool fields_read_result(fields *to, span text);

static inline int32_t score_rounded(double number) {
    return (int32_t)MAX(MIN(number + __builtin_copysign(0.5, number), SCORE_MAX), -SCORE_MAX);
}

void fields_set_score(fields *to, double centipawns);
/* From 0 to 1. */
void fields_set_points(fields *to, double points);

/* False unless all of `text` is a number. A comma counts as a decimal point. */
bool number_parse(span text, double *number);

/* Adds the legal moves that a line of play starts with to an array. Returns the word that ends it.
 */
span line_parse(const board *position, span text, buffer *moves);

/* The move that a list starts with; NULL_MOVE unless it is legal. */
move first_legal_move(const board *position, span list);

/* Turns the score and mate, the result, or both, to the other side's point of view. */
void fields_turn_round(fields *turned, unsigned which);

/* The score or mate as one number for `side`, where `mover` is to move. */
int32_t fields_number(const fields *of, int side, int mover);

static inline game_result result_turned(game_result result) {
    return result == RESULT_UNKNOWN ? result : (game_result)(RESULT_WHITE + RESULT_BLACK - result);
}

/* 1, 0 or -1 for `side`, and back. */
static inline int result_sign(game_result result, int side) {
    return side == WHITE ? RESULT_DRAW - (int)result : (int)result - RESULT_DRAW;
}

static inline game_result result_of_sign(int sign, int side) {
    return (game_result)(side == WHITE ? RESULT_DRAW - sign : RESULT_DRAW + sign);
}

/* 1, 0.5 or 0. */
static inline double result_points(game_result result) {
    return (double)(RESULT_BLACK - result) / 2;
}

static inline double fields_points(const fields *of) {
    return of->has & HAS_FRACTION ? (double)of->fraction / WHOLE_POINT : result_points(of->result);
}

/* Plies since the start of the game: the record's own, or what follows from the move number. */
static inline uint32_t fields_ply(const fields *of, const board *position) {
    return of->has & HAS_PLY ? of->ply
                             : 2 * (MAX(position->fullmove, 1) - 1) + (position->turn == BLACK);
}
