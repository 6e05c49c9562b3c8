#include "kernel/keyer.h"

bool key_plainly(span text, const key_rules *rules, keyed_fen *keyed, fen *parsed, problem *found) {
    if (!fen_parse(text, rules->ignore & IGNORE_TURN, parsed, found))
        return false;
    keyed->dropped = 0;
    if (fen_resolve_castling(parsed, rules->chess960))
        keyed->dropped = DROPPED_CASTLING |
                         (!rules->chess960 && fen_needs_chess960(parsed) ? DROPPED_CHESS960 : 0);
    if (ep_resolve(&parsed->position, rules->ep) != parsed->position.ep)
        keyed->dropped |= DROPPED_EP;
    key_make(&parsed->position, rules, &keyed->room);
    keyed->key = key_span(&keyed->room);
    keyed->spelling = parsed->spelling;
    keyed->rest = parsed->rest;
    return true;
}
