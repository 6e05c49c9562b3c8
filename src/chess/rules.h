/* The options that shape keys, and their names. */
#pragma once

#include "base/failure.h"
#include "chess/rights.h"

enum { IGNORE_EP = 1, IGNORE_CASTLING = 2, IGNORE_TURN = 4 };
/* SYMMETRY_MOVER is never joined with another. It flips exactly where Black is to move. */
enum { SYMMETRY_FLIP = 1, SYMMETRY_MIRROR = 2, SYMMETRY_MOVER = 4 };

typedef struct {
    ep_mode ep;
    unsigned ignore;
    unsigned symmetry;
    bool chess960;
} key_rules;

/* Whether the key is the image whose text sorts first, which only that text can tell. */
static inline bool has_least_image(const key_rules *rules) {
    return rules->symmetry & (SYMMETRY_FLIP | SYMMETRY_MIRROR);
}

typedef enum { RULE_EP, RULE_IGNORE, RULE_SYMMETRY, RULE_CHESS960, RULE_COUNT } rule;

const char *rule_name(rule which);

/* RULE_COUNT for a name that is no key option. */
rule rule_named(span name);

/* The value as rules_set() reads it; equal rules give equal text. */
const char *rules_get(const key_rules *rules, rule which);
bool rules_set(key_rules *rules, rule which, span value, failure *error);

/* Reads "--ep pseudo --chess960"; the dashes are optional, and = may stand for a space. */
bool rules_parse(key_rules *rules, span text, failure *error);

/* Where a source's labels hold a score or a result that is White's, and so turns with the board.
 * Parts count from 1, and are 0 where there is none or the label's own text tells. */
typedef struct {
    uint8_t score_part;
    uint8_t result_part;
    bool is_movers;  /* nothing in them turns */
    bool are_picked; /* by --label, so --conflicts compares nothing else */
    bool
        hide_fields; /* their records have fields that --conflicts compares, and they do not tell */
} label_shape;
