/* A cell is one value beside a FEN: a table's cell, a JSON member, an EPD operand, or a part of
 * what follows the FEN on a line. A form only finds its cells. A source's field map says which of
 * them is the score, the result or the move, and how they are meant; see field_map.h. */
#pragma once

#include "record/value_notes.h"

#define NO_COLUMN SIZE_MAX

typedef enum { CELL_MISSING, CELL_TEXT, CELL_WHOLE, CELL_DECIMAL } cell_type;

/* A form that holds typed numbers gives them as such, and any other gives text. */
typedef struct {
    cell_type kind;
    bool is_movers; /* by its form's habit */
    double number;
    span text;
    span name; /* where the form finds it by name */
} field_cell;

static inline field_cell cell_of_text(span text) {
    return (field_cell){text.size ? CELL_TEXT : CELL_MISSING, .text = text};
}

typedef enum {
    ROLE_SCORE,
    ROLE_MATE,
    ROLE_RESULT,
    ROLE_LIKELY_RESULT, /* such as `winner` and EPD's `c9`, which may hold anything else */
    ROLE_STATUS,        /* how a game on Lichess ended */
    ROLE_MOVE,
    ROLE_LINE,
    ROLE_MOVES, /* a line too, unless it is played */
    ROLE_AVOIDED,
    ROLE_COUNT
} field_role;

typedef enum {
    CARRIED_UNTYPED, /* text that may stand for a number, as in CSV */
    CARRIED_TEXT,
    CARRIED_LITERAL, /* a number or truth value, as JSON writes it */
    CARRIED_NESTED,  /* a JSON object or list */
    CARRIED_OPERANDS /* of an EPD operation, as they are written */
} carried_kind;

/* A cell as it is carried from one form into another. */
typedef struct {
    span name; /* empty in a table without a header */
    span value;
    carried_kind kind;
    field_role role;
    bool makes_position; /* it is the FEN, or the moves that were played */
} named_cell;

typedef void cell_visitor(void *context, const named_cell *each);

/* The numbers that a source gives a loss, a draw and a win. */
typedef enum { RESULTS_0_TO_1, RESULTS_SIGNED, RESULTS_0_TO_2 } result_scale;

/* Where a kind of comment differs from its convention. */
typedef struct {
    bool is_turned;
    bool has_unclear_side;
    bool is_in_centipawns;
    bool counts_otherwise; /* its mates: moves for plies, or the reverse */
} comment_map;

/* Cut short where it is longer. */
typedef struct {
    char text[28];
} cell_name;

typedef struct {
    /* What the form says: */
    size_t columns[ROLE_COUNT];
    cell_name names[ROLE_COUNT];
    cell_name fen_name;
    cell_name played_name;
    bool has_unnamed_cells;
    size_t fen_column; /* among those */
    bool has_bars;     /* so they are a score, a result and a move, unless their values object */
    /* What the values at the source's start show: */
    bool is_settled;
    bool is_chess960;
    bool has_lone_clocks; /* one number after four fields */
    bool has_lone_cells;  /* the same, where one of them can be no clock */
    unsigned filled;      /* a bit for each role that has values */
    unsigned telling;     /* and for each that has numbers other than 0, which a reading changes */
    unsigned refused;     /* and for each whose cells hold something else */
    bool has_seen_cells;  /* without names */
    bool has_stray_numbers; /* in the first cell without a name, which got no role */
    bool has_movers_score;  /* by its form's habit */
    unsigned turned;        /* HAS_SCORE and HAS_RESULT, where the boards overrule that habit */
    bool is_in_pawns;
    bool overrules_unit; /* that its name and its spelling suggest */
    bool has_decimals;
    bool has_fractions;
    result_scale results;
    bool takes_fractions; /* as results */
    doubt_cause score_doubt;
    doubt_cause result_doubt;
    comment_map comments[COMMENT_KINDS];
    evidence at_start; /* each part as it was before the verdict on it */
} field_map;

static inline void cell_name_set(cell_name *to, span name) {
    *span_copy(to->text, span_head(name, sizeof to->text - 1)) = '\0';
}
