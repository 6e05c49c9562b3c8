/* When two spellings may name the same player. */
#pragma once

#include "base/failure.h"

#define PLAYER_MAX 120

/* A name as its words in lower case, the longest first, each followed by a space. A run of digits
 * is a word of its own. Empty where the player is unknown. */
span player_words(span name, char room[PLAYER_MAX], failure *error);

/* Whether each word of `brief` is, or begins, a different word of `full`. Numbers must be equal. */
bool player_abbreviates(span brief, span full);

/* Stricter, for a name that a user asks for: each word of one is a word of the other, or its
 * initial. An unknown player matches nobody. */
bool players_match(span a, span b);

static inline bool players_agree(span a, span b) {
    return span_equal(a, b) || player_abbreviates(a, b) || player_abbreviates(b, a);
}
