/* What the binary forms of engines' training sets share. */
#pragma once

#include "forms/writing.h"

/* The machines that fendex runs on are little-endian. */
static inline uint16_t load16(const char *at) {
    return *(const uint16_t *)memcpy(&(uint16_t){0}, at, 2);
}

static inline uint32_t load32(const char *at) {
    return *(const uint32_t *)memcpy(&(uint32_t){0}, at, 4);
}

static inline uint64_t load64(const char *at) {
    return *(const uint64_t *)memcpy(&(uint64_t){0}, at, 8);
}

static inline void store16(char *at, unsigned value) {
    memcpy(at, &(uint16_t){(uint16_t)value}, 2);
}

/* The forms number these in different orders. */
typedef enum { MOVE_ORDINARY, MOVE_PROMOTION, MOVE_CASTLING, MOVE_EN_PASSANT } move_kind;

static inline move_kind kind_of_move(const board *position, move played) {
    return move_promotion(played) != PAWN                                ? MOVE_PROMOTION
           : move_is_castling(position, played)                          ? MOVE_CASTLING
           : played != NULL_MOVE && move_is_en_passant(position, played) ? MOVE_EN_PASSANT
                                                                         : MOVE_ORDINARY;
}

/* `piece` counts from the knight. NULL_MOVE unless it is a legal move of that kind. */
static inline move checked_move(const board *position, unsigned from, unsigned to, move_kind kind,
                                unsigned piece) {
    move made = move_of((int)(from & 63), (int)(to & 63),
                        kind == MOVE_PROMOTION ? KNIGHT + (int)(piece & 3) : PAWN);
    return move_is_legal(position, made) && kind_of_move(position, made) == kind ? made : NULL_MOVE;
}

static inline unsigned promotion_code(move played) {
    return (unsigned)MAX(move_promotion(played) - KNIGHT, 0);
}

/* ---- Reading ---- */

/* What is wrong with rights and an en passant square that were read, or NULL. */
const char *why_rights_are_unsound(const board *position);

/* Fills an empty board from an occupancy and a list of four-bit codes. `letters` has a zero for a
 * code that is an error. `marked` gets the squares of the codes in the bit set `marks`. Returns
 * what is wrong, or NULL. `simd` may be NULL. */
static ALWAYS_INLINE const char *unpack_pieces(const kernel *simd, bitboard squares,
                                               const char *list, const char letters[16],
                                               unsigned marks, board *position, bitboard *marked) {
    if (count_squares(squares) > PIECES_MAX)
        return "there are more than 32 pieces";
    bitboard by_code[16];
    if (simd && simd->spread_codes) {
        bitboard planes[4];
        simd->spread_codes(squares, list, letters, position->letters, planes);
#pragma GCC unroll 16
        for (unsigned code = 0; code < 16; code++)
            by_code[code] =
                (code & 1 ? planes[0] : squares & ~planes[0]) &
                (code & 2 ? planes[1] : ~planes[1]) &
                ((code & 4 ? planes[2] : ~planes[2]) & (code & 8 ? planes[3] : ~planes[3]));
    } else {
        bitboard found[16] = {0};
        for (size_t i = 0; squares; i++, squares &= squares - 1) {
            size_t code = (uint8_t)list[i / 2] >> i % 2 * 4 & 15;
            position->letters[(unsigned)lowest_square(squares)] = letters[code];
            found[code] |= squares & -squares;
        }
        memcpy(by_code, found, sizeof found);
    }
    *marked = 0;
#pragma GCC unroll 16
    for (unsigned code = 0; code < 16; code++) {
        if (!letters[code] && by_code[code])
            return "a piece has an unknown code";
        position->sides[side_of(letters[code])] |= by_code[code];
        position->kinds[letters[code] ? kind_of(letters[code]) : PAWN] |= by_code[code];
        *marked |= marks >> code & 1 ? by_code[code] : 0;
    }
    return why_pieces_are_unfit(position);
}

/* A record that was decoded, with White's score and result. */
void training_accept(reader *in, span raw, uint64_t number, const board *position,
                     const fields *known);
void training_reject(reader *in, span raw, uint64_t number, const char *why);

/* Sets a score and a result that are `side`'s. The skip mark is none. */
static ALWAYS_INLINE void training_fields(fields *known, int16_t score, int sign, int side,
                                          bool may_be_marked) {
    bool is_marked = may_be_marked && score == SKIP_SCORE;
    memset(known, 0, sizeof *known);
    known->has = HAS_RESULT | (is_marked ? IS_SKIPPED : HAS_SCORE);
    known->score = is_marked ? 0 : score * (side == WHITE ? 1 : -1);
    known->result = result_of_sign(sign, side);
}

/* Reads records of one size. `decode` returns what is wrong, or NULL. */
static ALWAYS_INLINE void read_fixed(reader *in, const chunk *claimed, size_t size,
                                     const char *(*decode)(const kernel *simd, const char *bytes,
                                                           board *position, fields *known)) {
    uint64_t number = claimed->place.line;
    for (span text = claimed->text; text.size; number++) {
        span raw = span_head(text, size);
        board position = {.ep = NO_SQUARE, .fullmove = 1};
        fields known;
        if (raw.size < size) {
            in->sink.reject(in->sink.context, &(rejection){raw, number, PROBLEM_DAMAGED,
                                                           "the file ends inside this record",
                                                           number, 1, .is_open = true});
            return;
        }
        const char *why = decode(in->options->simd, raw.data, &position, &known);
        if (why)
            training_reject(in, raw, number, why);
        else
            training_accept(in, raw, number, &position, &known);
        text = span_from(text, raw.size);
    }
}

/* For a form that has a `record_size`. */
size_t cut_fixed(const layout *shape, span text, bool give_up, chunk_place *place);

/* Reads the source's start as the layout's form, and judges by how much of it is sound. */
fit training_probe(const source_start *start, layout *shape);

void training_fill_fields(const record *of, fields *into);
span training_named_field(const record *of, const char *name);

#define TRAINING_FUNCTIONS                                                                         \
    .probe = training_probe, .details = {training_fill_fields, training_named_field}

/* ---- Writing ---- */

/* The occupancy and piece list of a board, or with IMAGE_FLIP of the board upside down. `codes` has
 * the four bits for each letter. Its caller may first give special pieces letters of their own. */
static ALWAYS_INLINE bitboard pack_pieces(const board *position, int image,
                                          const uint8_t codes[128], char list[16]) {
    bitboard all = image ? __builtin_bswap64(occupied(position)) : occupied(position);
    bitboard left = all;
    for (size_t half = 0; half < 2; half++) {
        uint64_t packed = 0;
#pragma GCC unroll 16
        for (int shift = 0; shift < 64; shift += 4) {
            if (!left)
                break;
            size_t square = (size_t)take_square(&left) ^ (size_t)image;
            packed += (uint64_t)codes[(uint8_t)position->letters[square]] << shift;
        }
        memcpy(list + 8 * half, &packed, 8);
    }
    return all;
}

/* Gives each rook that holds a right the letter C or c. */
static inline void mark_castling_rooks(board *position) {
    for (bitboard left = position->castling; left;)
        position->letters[take_square(&left)] ^= 'R' ^ 'C';
}

/* Codes that count up by kind from those of the two pawns. */
#define PIECE_CODES(white, black)                                                                  \
    ['P'] = (white), ['N'] = (white) + 1, ['B'] = (white) + 2, ['R'] = (white) + 3,                \
    ['Q'] = (white) + 4, ['K'] = (white) + 5, ['p'] = (black), ['n'] = (black) + 1,                \
    ['b'] = (black) + 2, ['r'] = (black) + 3, ['q'] = (black) + 4, ['k'] = (black) + 5

/* A record on its way into a binary form, with values that fit it. */
typedef struct {
    board position; /* with en passant by the legal rule */
    move best;
    uint16_t score;     /* as the form writes it */
    game_result result; /* White's */
    uint32_t ply;
} training_record;

typedef struct {
    bool has_chess960;
    bool is_movers; /* its score */
    bool has_skip_mark;
    uint32_t halfmove_most;
    uint32_t ply_most;
} training_limits;

static inline uint32_t limited(uint32_t value, uint32_t most, write_outcome loss,
                               write_outcome *losses) {
    *losses |= value > most ? loss : 0;
    return MIN(value, most);
}

static ALWAYS_INLINE write_outcome training_prepare(const record *of, training_limits limits,
                                                    training_record *into) {
    const fields *known = record_fields(of);
    board *position = &into->position;
    *position = *record_board(of);
    if (!fits_binary_forms(position))
        return LEFT_FOR_BOARD;
    into->best = known->has & HAS_MOVE ? known->best : NULL_MOVE;
    write_outcome losses = limits.has_chess960 ? WRITTEN : drop_chess960(position, into->best);
    if (is_left_out(losses))
        return losses;
    position->ep = position->ep == NO_SQUARE ? NO_SQUARE : ep_resolve(position, EP_LEGAL);
    into->ply = limited(fields_ply(known, position), limits.ply_most, LOST_PLY, &losses);
    position->halfmove = limited(position->halfmove, limits.halfmove_most, LOST_HALFMOVE, &losses);
    position->fullmove = limited(MAX(position->fullmove, 1), UINT16_MAX, LOST_FULLMOVE, &losses);
    into->result = known->result;
    int32_t score = fields_number(known, limits.is_movers ? position->turn : WHITE, position->turn);
    int32_t fitted = in_16_bits(score, &losses);
    if (limits.has_skip_mark && fitted == SKIP_SCORE) {
        fitted--;
        losses |= LOST_SKIP_SCORE;
    }
    into->score = (uint16_t)(known->has & IS_SKIPPED ? SKIP_SCORE : fitted);
    return losses;
}

static inline void append_with_skip_mark(buffer *to, span bytes, size_t score_offset) {
    char *room = buffer_extend(to, bytes.size);
    if (room)
        store16(span_copy(room, bytes) - bytes.size + score_offset, SKIP_SCORE);
}

#define MARLIN_SIZE 32
#define MARLIN_LIMITS                                                                              \
    ((training_limits){.has_chess960 = true, .halfmove_most = UINT8_MAX, .ply_most = UINT32_MAX})

/* A marlinformat record also starts each game of viriformat. Writing it spoils the board. */
const char *marlin_decode(const kernel *simd, const char *bytes, board *position, fields *known);
void marlin_append(buffer *to, training_record *of);

typedef struct __attribute__((packed, may_alias)) {
    bitboard planes[4];
    uint8_t rights[2];
    uint8_t ep; /* plus one */
    uint8_t turn;
} waiting_board;

/* A chained form's record as it waits for its turn, in 48 bytes. Where its move does more than take
 * one piece to another square, the board after the move follows it. */
typedef struct __attribute__((packed, may_alias)) {
    waiting_board position;
    unsigned halfmove : 8, result : 6;
    bool resets_clock : 1, has_board_after : 1;
    uint16_t fullmove;
    uint16_t ply;
    move best;
    uint16_t score;
    uint16_t step; /* the move in the form's own code */
} waiting_record;

/* The end of a chain: its last record, and the board that this record's move leads to. */
typedef struct {
    waiting_record last;
    waiting_board next;
} chain_end;

/* Spoils the record's board. */
void waiting_print(printer *to, training_record *of, unsigned step);
board waiting_unpack(const waiting_record *packed);

/* Takes a record off `encoded`, and makes it the end of the chain. True where it has the result and
 * the board that the record before it leads to. */
bool waiting_take(span *encoded, chain_end *end);
