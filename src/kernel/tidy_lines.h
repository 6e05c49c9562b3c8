/* Keys in flight, from tidy lines and rows, from a key's text and from boards. Each kernel includes
 * this and defines the function below. */
#pragma once

#include "base/text.h"
#include "kernel/tidy_board.h"

#define KERNEL_FUNCTIONS                                                                           \
    key_tidy_fen, parse_tidy_fen, is_plainly_valid, find_line_end, count_line_ends, key_lines,     \
        key_rows, key_from_text, key_from_board

/* Longer ones go the plain way, which knows the limits. */
#define TIDY_LINE_MAX 4096

static ALWAYS_INLINE const char *find_near_line_end(const char *text, const char *end);

/* Of a row whose first cell goes on at `text`: what follows that cell's separator. Without data
 * unless it is without quotes and, `as_label`, just what the cells would give if they were joined.
 */
static ALWAYS_INLINE span find_other_cells(const char *text, const char *end, char separator,
                                           bool as_label);

static bool key_from_text(span text, board_key *key) {
    keyed_fen keyed;
    if (key_fen(text, &(key_rules){.ep = EP_WRITTEN}, &keyed, key) && keyed.key.data == text.data &&
        keyed.key.size == text.size)
        return true;
    return board_key_from_text(text, key);
}

static void key_from_board(const board *position, const key_rules *rules, board_key *key) {
    int ep = position->ep == NO_SQUARE || (rules->ignore & IGNORE_EP)
                 ? NO_SQUARE
                 : ep_resolve(position, rules->ep);
    uint32_t state =
        board_key_state(position, rules->ignore & IGNORE_CASTLING ? 0 : position->castling,
                        rules->ignore & IGNORE_TURN ? WHITE : position->turn, ep);
    bool flips = rules->symmetry && position->turn == BLACK;
    if (flips)
        state = (state & STATE_FILE_LETTERS) | __builtin_bswap16((uint16_t)state) |
                (ep == NO_SQUARE ? 0 : (uint32_t)((ep ^ IMAGE_FLIP) + 1) << STATE_EP_SHIFT);
    key->state = state;
    key->squares = flips ? occupied(position) : __builtin_bswap64(occupied(position));
#ifdef HAS_FAST_PEXT
    const bitboard *kinds = position->kinds;
    bitboard planes[4] = {kinds[PAWN] | kinds[QUEEN] | kinds[ROOK], kinds[QUEEN] | kinds[KING],
                          kinds[ROOK] | kinds[KNIGHT], position->sides[!flips]};
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        planes[i] = _pext_u64(flips ? planes[i] : __builtin_bswap64(planes[i]), key->squares);
    set_planes(key, planes);
#else
    board_key_set_planes(key, position->letters, key->squares, flips ? IMAGE_SAME : IMAGE_FLIP);
    if (flips) {
        int count = count_squares(key->squares);
        uint64_t all = count ? ~(uint64_t)0 >> (64 - count) : 0;
        key->planes[0][3] ^= (uint32_t)all;
        key->planes[1][3] = count > 32 ? key->planes[1][3] ^ (uint32_t)(all >> 32) : 0;
    }
#endif
}

/* What the plain reader would take as a label, and have nothing to say about. */
static bool is_plain_rest(span rest) {
    return rest.size < TIDY_LINE_MAX && span_end(rest)[-1] &&
           (rest.size < 2 || to_lower(rest.data[1]) != 'm') && !span_find(rest, '/');
}

/* What a run's loop has as constants. */
typedef struct {
    const key_rules *rules;
    bool hashes_text;
    bool is_strict;
    char separator;
    bool is_by_mover; /* and without rights, as bullet is, whatever `rules` say */
} run_options;

static ALWAYS_INLINE void turn_to_mover(board_key *key, bool flips) {
    key->state &= STATE_IS_LONG;
#ifdef HAS_FAST_PEXT
    bitboard planes[4];
    board position;
    if (!flips)
        return;
    unpack_planes(key, &position, planes);
    key->squares = occupied(&position);
    planes[3] ^= key->squares;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        planes[i] = _pext_u64(planes[i], key->squares);
    set_planes(key, planes);
#else
    (void)flips;
#endif
}

static bool passes_strict(const keyed_fen *keyed, const board_key *packed) {
    board position;
    unpack_placement(keyed->spelling.data, packed, false, &position);
    const char *at = keyed->spelling.data + keyed->placement_size + 1;
    position.turn = *at == 'w' ? WHITE : BLACK;
    for (at += 3; *at != ' ';)
        at++;
    position.ep = at[1] == '-' ? NO_SQUARE : square_named(at[1], at[2]);
    return is_plainly_valid(&position);
}

/* Takes `rows`, or where that is NULL, the lines of `text`. */
static ALWAYS_INLINE size_t key_run_by(span *text, const tidy_row *rows, size_t most,
                                       run_options by, record_batch *into) {
    bool spells = by.hashes_text && into->keeps_spellings;
    batch_place *place = (void *)buffer_reserve(&into->places, most * sizeof *place);
    batch_key *key = (void *)buffer_reserve(&into->keys, most * sizeof *key);
    batch_spelling *spelled =
        spells ? (void *)buffer_reserve(&into->spellings, most * sizeof *spelled) : NULL;
    const char *at = text ? text->data : NULL;
    const char *end = text ? span_end(*text) : NULL;
    size_t count = 0;
    for (most = place && key && (spelled || !spells) ? most : 0;
         count < most && (!text || at < end); count++, place++, key++) {
        placement p = {.text = text ? at : rows[count].fen.data};
        keyed_fen keyed;
        if (!(p.size = scan_placement(p.text, &p.marks, &key->key)))
            break;
        span others =
            by.separator ? find_other_cells(at + p.size, end, by.separator, spells) : (span){0};
        if (by.separator && !others.data)
            break;
        const char *fen_end = by.separator ? others.data - 1
                              : text       ? find_near_line_end(at + p.size, end)
                                           : span_end(rows[count].fen);
        const char *line_end = by.separator ? span_end(others) : fen_end;
        if (!key_fields(&p, fen_end, by.rules, &keyed, &key->key) ||
            keyed.spelling.size > TIDY_LINE_MAX ||
            (keyed.rest.size && !(text && !by.separator && is_plain_rest(keyed.rest))) ||
            (by.is_strict && !passes_strict(&keyed, &key->key)))
            break;
        bool flips = by.is_by_mover && p.text[p.size + 1] == 'b';
        if (by.is_by_mover)
            turn_to_mover(&key->key, flips);
        else if (keyed.room.image)
            key_from_text(keyed.key, &key->key);
        if (keyed.dropped) {
            into->ep_dropped += (keyed.dropped & DROPPED_EP) != 0;
            into->castling_dropped += (keyed.dropped & DROPPED_CASTLING) != 0;
        }
        span raw =
            text ? span_between(at, line_end + text_line_end_size(line_end, end)) : rows[count].raw;
        *place = (batch_place){(uint32_t)(raw.data - into->text), (uint32_t)raw.size,
                               .flags = flips && into->needs == NEEDS_VALUES ? WAS_FLIPPED : 0};
        at = span_end(raw);
        if (by.hashes_text)
            key->hash = hash_of(keyed.key);
        if (!spells)
            continue;
        size_t common = keyed.key.data == p.text ? keyed.key.size
                                                 : span_common_prefix(keyed.key, keyed.spelling);
        spelled[count] = (batch_spelling){keyed.key.size - common,
                                          {p.text + common, keyed.spelling.size - common},
                                          by.separator ? others
                                          : text       ? span_trim(keyed.rest)
                                                       : rows[count].label};
    }
    /* In a loop of its own, since a wide load of what was just stored in parts would wait. */
    for (batch_key *each = key - count; !by.hashes_text && count && each < key; each++)
        each->hash = board_key_hash(&each->key);
    into->places.size += count * sizeof *place;
    into->keys.size += count * sizeof *key;
    into->spellings.size += spells ? count * sizeof *spelled : 0;
    if (text)
        *text = span_between(at, end);
    return count;
}

/* The usual options get a loop in which they are constants. */
static ALWAYS_INLINE size_t key_run(span *text, const tidy_row *rows, size_t most,
                                    const key_rules *rules, record_batch *into) {
    static const key_rules USUAL = {EP_LEGAL};
    char separator = (char)(text ? into->separator : 0);
#ifdef HAS_FAST_PEXT
    if (is_by_mover(rules) && !into->hashes_text)
        return key_run_by(text, rows, most,
                          (run_options){&USUAL, false, into->is_strict, separator, true}, into);
#endif
    if (rules->ep != EP_LEGAL || rules->ignore || rules->symmetry || into->is_strict)
        return key_run_by(text, rows, most,
                          (run_options){rules, into->hashes_text, into->is_strict, separator},
                          into);
    if (separator)
        return key_run_by(text, rows, most,
                          (run_options){&USUAL, into->hashes_text, false, separator}, into);
    return into->hashes_text ? key_run_by(text, rows, most, (run_options){&USUAL, true}, into)
                             : key_run_by(text, rows, most, (run_options){&USUAL, false}, into);
}

static __attribute__((nonnull)) size_t key_lines(span *text, const key_rules *rules,
                                                 record_batch *into, size_t most) {
    return key_run(text, NULL, most, rules, into);
}

static size_t key_rows(const tidy_row *rows, size_t count, const key_rules *rules,
                       record_batch *into) {
    return key_run(NULL, rows, count, rules, into);
}
