/* What the names of columns and JSON members mean. */
#pragma once

#include "formats/form.h"

#define SCORE_LABELS "score cp ce eval evaluation"

typedef enum {
    ROLE_SCORE,
    ROLE_MATE,
    ROLE_RESULT,
    ROLE_MOVE,
    ROLE_LINE,
    ROLE_MOVES,
    ROLE_COUNT
} field_role;

/* How a source writes its scores and results, as its first records show. */
typedef struct {
    bool has_points;
    bool has_fractions;
    bool has_large_scores;
    result_scale results;
} field_units;

/* ROLE_COUNT for a name that stands for no field. */
field_role role_of(span name, const read_options *options);

void units_note(field_units *units, field_role role, span name, span value);
void fields_take(const record *of, fields *into, field_role role, span value, field_units units);

/* Notes that the part of the label with this number, from 1, is the value of a field. */
void label_note_part(label_shape *labels, size_t part, field_role role, field_units units);

#define MOVES_NAMES "moves movetext pgn san uci an mainline game"
#define GAMES_CURE                                                                                 \
    "seems to be a table of games; name the column or member of their moves with --moves"

/* The spelling of `PuzzleId` that a column or member has, or NULL. */
const char *puzzle_id_name(span name);
