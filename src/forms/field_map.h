/* The one way from cells to fields. A source's start settles its field map: which cell has which
 * role, whose its scores and results are, their unit and scale, and whether it is Chess960. Names
 * and spellings suggest that, and the boards have the last word (record/evidence.h). Every record
 * is then read by it. A value that does not fit is unread, and one that could be meant in two ways
 * is doubtful. */
#pragma once

#include "forms/reader.h"

#define SCORE_LABELS "score cp ce eval evaluation"
#define FEN_NAMES "fen epd"
#define MOVES_NAMES "moves movetext pgn san uci an mainline game" /* likely ones, for a hint */
/* Beside moves, the names of the position before and after them. */
#define START_NAMES "initialFen initial_fen startFen start_fen initial_setup"
#define END_NAMES "lastFen last_fen finalFen final_fen endFen end_fen"
#define GAMES_CURE                                                                                 \
    "seems to be a table of games; name the column or member of their moves with --moves"

/* ---- For a form's probe ---- */

field_map field_map_new(void);

/* ROLE_COUNT for a name that stands for no field. */
field_role role_of(span name, const read_options *options);

/* Gives a table's column the role that its name means, unless an earlier column has it. */
void field_map_name_column(field_map *map, size_t column, span name, const read_options *options);

/* Notes that the part of the label with this number, from 1, is the value of a field. */
void label_note_part(label_shape *labels, size_t part, field_role role);

/* The spelling of `PuzzleId` that a column or member has, or NULL. */
const char *puzzle_id_name(span name);

/* The names that a column of moves may have, the best first; NULL past the last. */
const char *moves_name_at(size_t number, const read_options *options);

/* ---- For each source ---- */

/* Settles the layout's field map by the records of `start`. */
bool field_map_settle(layout *shape, chunk start, const read_options *options, failure *error);

/* The words for where the boards have overruled a convention, each with a terminator. */
void field_map_list_overruled(printer *to, const field_map *map);

/* Where all of a source's records show its field map to be wrong, the cause and the words to add.
 * Else NULL. */
const char *field_map_refuted(const layout *shape, const read_options *options,
                              const evidence *found);

/* A line for each field, as in "  score: column Eval, pawns, White's". */
void field_map_describe(printer *to, const layout *shape, const read_options *options,
                        const value_notes *notes);

/* ---- For each record ---- */

/* True for nothing, and for the words that programs write for it, such as NA. */
bool is_missing_text(span text);

/* As in 18,768, where the mark may be one of decimals too. */
bool may_mark_thousands(span number, char mark);

/* Makes text that is a number one, and text that stands for nothing missing. */
void cell_parse(field_cell *parsed);

/* The record's cells, by their roles. */
void cells_find(const record *of, field_cell found[ROLE_COUNT]);

/* The `fill_fields` of every form that has cells. */
void cells_fill_fields(const record *of, fields *into);

/* Whether a score and a result in columns are all its fields, and their reading is beyond doubt. */
bool field_map_is_plain(const field_map *map);

/* Reads those two cells of a row as cells_fill_fields() would. False for any value that is not
 * plain, and for the first rows of a chunk, which are weighed. */
bool row_read_values(const reader *in, tidy_row *row, span score, span result);

/* The number that follows a FEN of four fields; empty where there is none. */
span lone_number_of(const record *of);
bool can_be_clock(span number);

/* The result as it is written. Returns whether it is no number, and so White's in any source. */
bool cells_take_result(const record *of, field_cell found[ROLE_COUNT], fields *into);

/* Takes the first move of `best_text`, or else of `line_text`. */
void fields_take_move(const record *of, fields *into);
