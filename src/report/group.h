/* report/ words results for people and programs, as text, JSON or CSV. It prints to a
 * printer, decides nothing, and escapes all text that came from a user.
 *
 * A group is one position, or one game, with all its spellings and the places of each. This
 * header prints a group in each format. A style says what a report calls its groups, and which
 * notes it shows beside a place. */
#pragma once

#include "base/printer.h"
#include "index/query/place_list.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_HTML } report_format;

/* What holds for every group of a report. */
typedef struct {
    const char *noun;     /* what a count counts */
    const char *distinct; /* what those are records of */
    const char *title;
    unsigned note_columns; /* a bit for each kind of note that CSV has a column for */
    span columns;          /* the value of --columns */
    bool groups_are_games;
    bool groups_are_conflicts;
} report_style;

#define PLAIN_STYLE (&(const report_style){"record", "position", "Duplicate positions", 0})

void text_heading(printer *to, const fendex_position *position, const report_style *style);
void text_places(printer *to, place_list *places, const report_style *style);
void text_rest(printer *to, int indent, uint64_t count, const char *noun, const char *advice);

/* The source that was printed last, so that its name is escaped only once. It starts zeroed. */
typedef struct {
    const char *name;
    size_t size;
    char member[256];
} json_source;

/* The members of a JSON object, without its braces. */
void json_group_members(printer *to, const fendex_position *position, place_list *places,
                        json_source *last);

/* The same with only some places. A spelling's `count` still counts all of its own. */
typedef bool place_test(void *context, const place_list *places);
void json_abridged_members(printer *to, const fendex_position *position, place_list *places,
                           place_test *keeps, void *context);

void csv_header(printer *to, const report_style *style);
void csv_group(printer *to, const fendex_position *position, place_list *places,
               const report_style *style);

/* The parts of those that say where a list's current record is, and what it says. */
void text_place(printer *to, const place_list *places);
void csv_place_cells(printer *to, const place_list *places, unsigned note_columns);
void csv_column_cells(printer *to, span notes, const report_style *style);
void csv_end_row(printer *to, const place_list *places, const report_style *style);
void json_place_members(printer *to, const place_list *places);

/* The parts for a group of --conflicts. */
void text_disagreement(printer *to, const struct disagreement *of);
void json_disagreement(printer *to, const struct disagreement *of);
void csv_disagreement(printer *to, const struct disagreement *of);

void print_squares(printer *to, bitboard squares, const char *quote, const char *separator);

/* The names of the differences, each between `quote`s, with `separator` between them. */
void print_differences(printer *to, unsigned differs, const char *quote, const char *separator);

/* Empty for IMAGE_SAME. */
static inline const char *image_name(int image) {
    return (const char *[]){"", "mirror", "flip", "both"}[(image & 1) + (image >> 2 & 2)];
}

/* The answer of `lookup` to a query that the index has just looked up, with at most `places` of its
 * places. For JSON, `position` is NULL where it was unreadable. */
void lookup_text(printer *to, fendex_index *index, const fendex_position *position,
                 uint64_t places);
/* The part of either on near positions. Each gets a few of its places. */
void lookup_near(printer *to, fendex_index *index, span key, report_format format, uint64_t limit);
void lookup_json(printer *to, fendex_index *index, span query, const fendex_position *position,
                 uint64_t places);

/* `start` ends with the member's colon. Empty text is null. */
void json_text_member(printer *to, const char *start, span value);

/* An opening's `eco` and `name`, each after a comma. */
void json_name_members(printer *to, span eco, span name);

/* The members of a JSON object, without its braces. */
void json_game_members(printer *to, const fendex_game *game);

/* A whole object, with the ply at which the game reaches a position. */
void json_reaching_game(printer *to, const fendex_game *game);
