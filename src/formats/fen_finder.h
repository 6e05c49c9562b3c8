/* Finds FENs in running text and in URLs. */
#pragma once

#include "base/buffer.h"

#define PLACEMENT_MIN 15

/* The first thing that is meant as a placement, even a mistyped one; without data where none is. */
span prose_find_placement(span text);

/* The placement that `text` starts with, and as many fields as follow it. */
span prose_take_fen(span text, size_t placement_size);

/* `text` itself, or a copy in `room` without its percent encoding. */
span prose_decode(span text, buffer *room);

/* The place in `text` of a byte of that copy. */
const char *prose_encoded_place(span text, size_t offset);
