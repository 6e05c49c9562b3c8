/* bulletformat: 32 bytes a record, with the board as if White were to move. */
#include "forms/training/training.h"

#define BULLET_SIZE 32

static ALWAYS_INLINE const char *decode(const kernel *simd, const char *bytes, board *position,
                                        fields *known) {
    static const char LETTERS[16] = "PNBRQK\0\0pnbrqk\0";
    const char *why =
        unpack_pieces(simd, load64(bytes), bytes + 8, LETTERS, 0, position, &position->castling);
    if (why)
        return why;
    if (bytes[27] != lowest_square(pieces(position, WHITE, KING)) ||
        (bytes[28] ^ IMAGE_FLIP) != lowest_square(pieces(position, BLACK, KING)))
        return "the kings' squares disagree with the board";
    if ((uint8_t)bytes[26] > 2)
        return "the result is out of range";
    training_fields(known, (int16_t)load16(bytes + 24), bytes[26] - 1, WHITE, false);
    known->has |= LACKS_CLOCKS;
    return NULL;
}

CLONED static void read_records(reader *in, const chunk *claimed) {
    read_fixed(in, claimed, BULLET_SIZE, decode);
}

const form_reader BULLET_READER = {.description = "bullet",
                                   .traits =
                                       FORM_IS_BINARY | FORM_IS_BY_MOVER | FORM_HAS_MOVERS_VALUES,
                                   .record_size = BULLET_SIZE,
                                   .cut = cut_fixed,
                                   .read = read_records,
                                   TRAINING_FUNCTIONS};

static ALWAYS_INLINE bitboard pack_for_mover(const kernel *simd, const board *position,
                                             char list[16]) {
    static const uint8_t CODES[2][128] = {{PIECE_CODES(0, 8)}, {PIECE_CODES(8, 0)}};
    int mover = position->turn;
    if (!simd || !simd->gather_codes)
        return pack_pieces(position, mover == BLACK ? IMAGE_FLIP : IMAGE_SAME, CODES[mover], list);
    const bitboard *kinds = position->kinds;
    bitboard planes[] = {kinds[KNIGHT] | kinds[ROOK] | kinds[KING], kinds[BISHOP] | kinds[ROOK],
                         kinds[QUEEN] | kinds[KING], position->sides[!mover], occupied(position)};
    for (size_t i = 0; i < COUNT_OF(planes); i++)
        planes[i] = mover == BLACK ? __builtin_bswap64(planes[i]) : planes[i];
    simd->gather_codes(planes[4], planes, list);
    return planes[4];
}

static ALWAYS_INLINE void print_board(printer *to, const kernel *simd, const board *position,
                                      unsigned score, int sign) {
    int mover = position->turn;
    int image = mover == BLACK ? IMAGE_FLIP : IMAGE_SAME;
    char *bytes = buffer_extend(&to->text, BULLET_SIZE);
    if (!bytes)
        return;
    bitboard squares = pack_for_mover(simd, position, bytes + 8);
    memcpy(bytes, &squares, 8);
    memset(bytes + 24, 0, 8);
    store16(bytes + 24, score);
    bytes[26] = (char)(1 + sign);
    bytes[27] = (char)(lowest_square(pieces(position, mover, KING)) ^ image);
    bytes[28] = (char)(lowest_square(pieces(position, !mover, KING)) ^ image ^ IMAGE_FLIP);
}

CLONED static write_outcome encode_key(printer *to, const kernel *simd, const board_key *key,
                                       int score, int sign) {
    board position;
    simd->unpack_key(key, &position);
    position.turn = WHITE;
    if (!fits_binary_forms(&position))
        return LEFT_FOR_BOARD;
    print_board(to, simd, &position, (unsigned)score, sign);
    return WRITTEN;
}

CLONED static write_outcome encode(printer *to, const record *of, const write_options *options) {
    static const training_limits LIMITS = {
        .has_chess960 = true, .is_movers = true, .halfmove_most = ~0U, .ply_most = ~0U};
    (void)options;
    if (reader_of(of)->layout->form == &BULLET_READER) {
        print_span(to, of->raw);
        return WRITTEN;
    }
    training_record prepared;
    write_outcome outcome = training_prepare(of, LIMITS, &prepared);
    if (is_left_out(outcome))
        return outcome;
    print_board(to, reader_of(of)->options->simd, &prepared.position, prepared.score,
                result_sign(prepared.result, prepared.position.turn));
    return outcome & ~(unsigned)LOST_FULLMOVE; /* it holds no clock to alter */
}

const form_writer BULLET_WRITER = {.traits = FORM_IS_BINARY | FORM_IS_BY_MOVER,
                                   .needs = HAS_SCORE | HAS_RESULT,
                                   .encode = encode,
                                   .encode_key = encode_key};
