/* One position with its spellings and places, in each format. */
#pragma once

#include "cli/command.h"

void report_heading(printer *to, const fendex_position *position);
void report_text(printer *to, fendex_index *index, const fendex_position *position);

/* The members of a JSON object, without its braces. */
void report_json_members(printer *to, fendex_index *index, const fendex_position *position);

void report_csv_header(printer *to);
void report_csv(printer *to, fendex_index *index, const fendex_position *position);

/* The names of the differences, each between `quote`s, with `separator` between them. */
void print_differences(printer *to, unsigned differs, const char *quote, const char *separator);

/* A key's 64 squares from a8 to h1: a piece's letter, or a dot. */
void key_squares(const char *key, char squares[64]);

static inline bool key_has_white_to_move(const char *key) {
    return strstr(key, " b ") == NULL || strstr(key, " w ") != NULL;
}
