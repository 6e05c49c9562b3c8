/* Pieces' letters in other languages. `letters` names the king, queen, rook, bishop and knight, as
 * in KDTLS, or with commas between them where a name has several characters. */
#pragma once

#include "base/span.h"

#define TRANSLATED_MAX 32

bool are_piece_letters(const char *letters);

/* A move with English letters: `word` itself, or a copy in `room`. */
span move_in_english(span word, const char *letters, char room[TRANSLATED_MAX]);

/* The letters of the languages that books and programs most often use; NULL past the last. */
const char *usual_letters(size_t number);
