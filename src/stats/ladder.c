#include "stats/ladder.h"

#include "base/hash.h"
#include "base/varint.h"
#include "chess/fen.h"
#include "chess/key.h"

static const unsigned IGNORED_ON[RUNG_POSITION] = {IGNORE_EP | IGNORE_CASTLING | IGNORE_TURN,
                                                   IGNORE_EP | IGNORE_CASTLING, IGNORE_EP};

/* Without a symmetry, a looser key is the same text with its last fields blanked. */
static void blank_fields(span key, position_key looser[RUNG_POSITION]) {
    static const char *const ENDINGS[RUNG_POSITION] = {" w - -", " - -", " -"};
    size_t size = key.size;
    for (size_t rung = RUNG_POSITION; rung-- > 0;) {
        while (size && key.data[--size] != ' ')
            continue;
        char *end =
            span_copy(span_copy(looser[rung].text, span_head(key, size)), span_of(ENDINGS[rung]));
        looser[rung].size = (size_t)(end - looser[rung].text);
    }
}

static void loosen(span key, const key_rules *rules, position_key looser[RUNG_POSITION]) {
    board position;
    if (!rules->symmetry || !key_board(key, &position)) {
        blank_fields(key, looser);
        return;
    }
    for (size_t rung = 0; rung < RUNG_POSITION; rung++) {
        key_rules loose = *rules;
        loose.ignore |= IGNORED_ON[rung];
        key_make(&position, &loose, &looser[rung]);
    }
}

static span without_clocks(span key, span spelling, bool *black_to_move) {
    if (span_common_prefix(key, spelling) == key.size &&
        (spelling.size == key.size || spelling.data[key.size] == ' ')) {
        const char *space = span_find(key, ' ');
        *black_to_move = space && space + 1 < span_end(key) && space[1] == 'b';
        return key;
    }
    fen parsed;
    problem found;
    bool is_fen = fen_parse(spelling, true, &parsed, &found);
    *black_to_move = is_fen && parsed.position.turn == BLACK;
    return is_fen ? fen_without_clocks(&parsed) : spelling;
}

void ladder_make(ladder *made, span key, span spelling, const key_rules *rules) {
    position_key looser[RUNG_POSITION];
    loosen(key, rules, looser);
    span rungs[RUNG_COUNT] = {key_span(&looser[0]),
                              key_span(&looser[1]),
                              key_span(&looser[2]),
                              key,
                              without_clocks(key, spelling, &made->black_to_move),
                              spelling};
    made->hash = hash_of(rungs[RUNG_BOARD]);
    made->key.size = 0;
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        /* Each rung is written as its difference from the one before. */
        size_t common = rung ? span_common_prefix(rungs[rung - 1], rungs[rung]) : 0;
        span tail = span_from(rungs[rung], common);
        char *to = buffer_reserve(&made->key, 2 * VARINT_MAX + tail.size);
        if (!to)
            return;
        buffer_end_at(&made->key, span_copy(varint_put(varint_put(to, common), tail.size), tail));
    }
}

size_t ladder_agreement(span a, span b) {
    const char *common_end = a.data + span_common_prefix(a, b);
    const char *at = a.data;
    for (size_t rung = 0; rung < RUNG_COUNT; rung++) {
        varint_take(&at);
        size_t size = varint_take(&at);
        at += size;
        if (at > common_end)
            return rung;
    }
    return RUNG_COUNT;
}
