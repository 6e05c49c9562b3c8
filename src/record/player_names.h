/* When two spellings may name the same player. */
#pragma once

#include "base/failure.h"

#define PLAYER_MAX 120

/* `Engine15` is a spelling of `Engine 15`, but `Alex2005` is another account than `Alex`. */
typedef enum { NUMBERS_STAND_APART, ACCOUNTS_STAY_WHOLE } word_rule;

/* A name as its words in lower case and without accents, the longest first, each followed by a
 * space. Empty where the player is unknown. */
span player_words(span name, word_rule rule, char room[PLAYER_MAX], failure *error);

/* Whether each word of `brief` is, or begins, a different word of `full`. Numbers must be equal. */
bool player_abbreviates(span brief, span full);

/* Stricter, for a name that a user asks for: each word of one is a word of the other, or its
 * initial. An unknown player matches nobody. */
bool players_match(span a, span b);

static inline bool players_agree(span a, span b) {
    return span_equal(a, b) || player_abbreviates(a, b) || player_abbreviates(b, a);
}
