/* The board of a tidy FEN, for the records that need one. Each kernel includes this and defines
 * fill_letters() or fill_bitboards(), so that counting pieces uses its instruction set too. */
#pragma once

#include "chess/attacks.h"
#include "chess/validity.h"
#include "kernel/tidy.h"

#ifdef HAS_FAST_PEXT
/* Sets `letters` from planes as a board key has them, but with a bit for each square. */
static ALWAYS_INLINE void fill_letters(char letters[64], bitboard present,
                                       const bitboard planes[4]);

static ALWAYS_INLINE void unpack_planes(const board_key *packed, board *position,
                                        bitboard planes[4]) {
    bool is_long = packed->state & STATE_IS_LONG;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        planes[i] = __builtin_bswap64(
            _pdep_u64(packed->planes[0][i] | (is_long ? (uint64_t)packed->planes[1][i] << 32 : 0),
                      packed->squares));
    bitboard present = __builtin_bswap64(packed->squares);
    position->sides[WHITE] = present ^ planes[3];
    position->sides[BLACK] = planes[3];
    position->kinds[PAWN] = planes[0] & ~(planes[1] | planes[2]);
    position->kinds[KNIGHT] = planes[2] & ~planes[0];
    position->kinds[BISHOP] = present & ~(planes[0] | planes[1] | planes[2]);
    position->kinds[ROOK] = planes[2] & planes[0];
    position->kinds[QUEEN] = planes[1] & planes[0];
    position->kinds[KING] = planes[1] & ~planes[0];
}

static void unpack_key(const board_key *key, board *position) {
    bitboard planes[4];
    unpack_planes(key, position, planes);
}

/* Sets the bitboards of the pieces and, if it `needs_letters`, those. */
static ALWAYS_INLINE void unpack_placement(const char *text, const board_key *packed,
                                           bool needs_letters, board *position) {
    board_key own;
    bitboard planes[4];
    if (!packed)
        scan_placement(text, &(placement_marks){0}, memset(&own, 0, sizeof own));
    unpack_planes(packed ? packed : &own, position, planes);
    if (needs_letters)
        fill_letters(position->letters, occupied(position), planes);
}
#else
/* Sets `sides` and `kinds` from `letters`. */
static ALWAYS_INLINE void fill_bitboards(board *position);

/* The squares that a byte of a placement covers, and in the high byte the letter that it puts. */
#define PIECE(letter) [letter] = ((letter) << 8 | 1)
static const uint16_t PLACEMENT_BYTES[256] = {
    ['1'] = 1,  ['2'] = 2,  ['3'] = 3,  ['4'] = 4,  ['5'] = 5,  ['6'] = 6,  ['7'] = 7,
    ['8'] = 8,  PIECE('P'), PIECE('N'), PIECE('B'), PIECE('R'), PIECE('Q'), PIECE('K'),
    PIECE('p'), PIECE('n'), PIECE('b'), PIECE('r'), PIECE('q'), PIECE('k')};
#undef PIECE

static ALWAYS_INLINE void unpack_placement(const char *text, const board_key *packed,
                                           bool needs_letters, board *position) {
    (void)packed, (void)needs_letters;
    memset(position->letters, 0, 64);
    for (unsigned square = 0; square < 64;) {
        unsigned meaning = PLACEMENT_BYTES[(unsigned char)*text++];
        position->letters[square ^ IMAGE_FLIP] = (char)(meaning >> 8);
        square += meaning & 0xFF;
    }
    fill_bitboards(position);
}
#endif

/* `at` is the gap before the clock, or the end of the FEN. */
static const char *read_clock(const char *at, const char *end, span *field, uint32_t *clock) {
    const char *begin = at + (at < end);
    uint64_t value = 0;
    for (at = begin; at < end && is_digit(*at); at++)
        value = MIN(value * 10 + (uint64_t)(*at - '0'), INT32_MAX);
    *field = span_between(begin, at);
    *clock = field->size ? (uint32_t)value : *clock;
    return at;
}

static void parse_tidy_fen(const keyed_fen *keyed, const board_key *packed, fen *parsed) {
    board *position = &parsed->position;
    span *fields = parsed->fields;
    const char *end = span_end(keyed->spelling);
    const char *at = keyed->spelling.data + keyed->placement_size;
    unpack_placement(keyed->spelling.data, packed, true, position);
    fields[FIELD_PLACEMENT] = span_between(keyed->spelling.data, at);
    fields[FIELD_TURN] = (span){at + 1, 1};
    position->turn = at[1] == 'w' ? WHITE : BLACK;

    size_t letters;
    bitboard rights = read_rights(at + 3, &letters);
    fields[FIELD_CASTLING] = (span){at + 3, MAX(letters, 1)};
    parsed->claim = (castling_claim){.wings = (rights & RIGHT_K) << 7 | (rights & RIGHT_Q) >> 1 |
                                              (rights & RIGHT_k) << 61 | (rights & RIGHT_q) << 53};
    at = span_end(fields[FIELD_CASTLING]) + 1;
    fields[FIELD_EP] = (span){at, *at == '-' ? 1 : 2};
    position->ep = *at == '-' ? NO_SQUARE : square_named(at[0], at[1]);

    position->halfmove = 0;
    position->fullmove = 1;
    at = read_clock(span_end(fields[FIELD_EP]), end, &fields[FIELD_HALFMOVE], &position->halfmove);
    read_clock(at, end, &fields[FIELD_FULLMOVE], &position->fullmove);
    parsed->spelling = keyed->spelling;
    parsed->rest = keyed->rest;
    position->castling = parsed->claim.wings;
    if (keyed->dropped & DROPPED_CASTLING)
        fen_resolve_castling(parsed, false);
}

static bool is_plainly_valid(const board *position) {
    bitboard white_king = pieces(position, WHITE, KING);
    bitboard black_king = pieces(position, BLACK, KING);
    if (!is_single(white_king) || !is_single(black_king) ||
        (position->kinds[PAWN] & (rank_squares(0) | rank_squares(7))))
        return false;
    bool has_room = true;
    for (int side = WHITE; side <= BLACK; side++)
        has_room &=
            count_squares(pieces(position, side, PAWN)) + promoted_pieces(position, side) <= 8;
    int turn = position->turn;
    bitboard all = occupied(position);
    int kings[2] = {lowest_square(white_king), lowest_square(black_king)};
    bitboard checking = attackers_branchless(position, !turn, kings[turn], all);
    return has_room & !attackers_branchless(position, turn, kings[!turn], all) &
           !(checking & (checking - 1)) & (!checking | (position->ep == NO_SQUARE));
}
