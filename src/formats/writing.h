/* What the writers of text forms share. */
#pragma once

#include "formats/reader.h"

void print_fen(printer *to, const record *of, const write_options *options);
void print_uci(printer *to, const board *position, move played);

/* Legal moves from a position, with spaces between them. */
void print_san_line(printer *to, const board *position, const move *moves, size_t count);
void print_uci_line(printer *to, const board *position, const move *moves, size_t count);

/* The legal start of the record's solution, as an array that lasts as long as the record. */
const buffer *solution_of(const record *of);

/* The label, unless it only repeats the fields. */
span name_of(const record *of);

static inline const char *result_decimal(game_result result) {
    return (const char *[]){"", "1.0", "0.5", "0.0"}[result];
}

/* A game as PGN. `tags` are as append_tags() gives them. `comment` may be NULL. */
void print_game(printer *to, span tags, const whole_game *game, castling_style style,
                const char *comment);

/* Of such tags; empty where there is none. */
span tag_value(span tags, const char *name);
