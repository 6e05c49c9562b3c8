/* A cell is one value beside a FEN: a table's cell, a JSON member, an EPD operand, or a part of
 * what follows the FEN on a line. A form only finds its cells. A source's reading says which of
 * them is the score, the result or the move, and how they are meant; see reading.h. */
#pragma once

#include "base/span.h"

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
    unsigned filled;     /* a bit for each role that has values */
    unsigned telling;    /* and for each that has numbers other than 0, which a reading changes */
    bool has_seen_cells; /* without names */
    bool has_movers_score;
    bool is_in_pawns;
    bool has_decimals;
    bool has_fractions;
    bool has_few_decimals;
    bool has_stray_numbers; /* in the first cell without a name, which got no role */
    bool may_hold_results;  /* in the place of the score */
    result_scale results;
    bool takes_fractions; /* as results */
    unsigned refused;     /* a bit for each role whose cells hold something else */
} source_reading;

static inline void cell_name_set(cell_name *to, span name) {
    *span_copy(to->text, span_head(name, sizeof to->text - 1)) = '\0';
}
