/* Letters beyond ASCII, as the C library knows them. */
#pragma once

#include "base/failure.h"

/* Appends text as UTF-8. Text that is none is taken as Windows-1252, which contains the Latin-1
 * that PGN prescribes. NULs are left out. */
void append_as_utf8(buffer *to, span text);

/* The character that a byte stands for in such text. */
uint32_t windows_character(char byte);

/* In lower case; 0 for what is neither a letter nor a digit. */
uint32_t letter_folded(uint32_t character, failure *error);

/* The ASCII of a Latin letter with an accent or a stroke, which is empty for an accent on its own.
 * NULL for any other character. */
const char *letter_without_accent(uint32_t character);
