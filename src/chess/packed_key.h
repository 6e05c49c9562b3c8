/* A key at five bits a letter, for the tables that hold millions of them. Packed keys are equal,
 * and sort, exactly as their texts do. This is the reference for the kernels. */
#pragma once

#include "chess/key.h"

/* The letters by their codes. One of White's rare file letters is the letter just below it, the
 * escape, and a number. */
static const char PACKED_LETTERS[33] = " -/12345678BKNPQRabcdefghknpqrw?";
#define PACKED_ESCAPE 31

/* Both functions write a little past what they return. */
#define PACKED_KEY_ROOM 72

/* Empty for text with a letter that no key has. */
span key_pack(span key, char room[PACKED_KEY_ROOM]);

/* Reads up to 8 bytes past `packed`. */
span key_unpack(span packed, char room[KEY_ROOM]);
