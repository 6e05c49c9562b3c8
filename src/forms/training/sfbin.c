/* Stockfish's .bin: 40 bytes a record, of which 32 are the position as a stream of bits. */
#include "forms/training/training.h"

#define SFBIN_SIZE 40
#define STREAM_BITS 256

/* It swaps two numbers, and so serves in both directions. */
static const move_kind KINDS[4] = {MOVE_ORDINARY, MOVE_PROMOTION, MOVE_EN_PASSANT, MOVE_CASTLING};
static const int RIGHTS[4] = {7, 0, 63, 56};

/* With room for a stream that is damaged, and runs on. */
typedef struct {
    char bytes[64];
    unsigned at;
} bit_stream;

static unsigned take_bits(bit_stream *from, unsigned count) {
    unsigned value = load32(from->bytes + from->at / 8) >> from->at % 8 & ((1U << count) - 1);
    from->at += count;
    return value;
}

static void put_bits(bit_stream *to, unsigned value, unsigned count) {
    uint32_t word = load32(to->bytes + to->at / 8) | (value & ((1U << count) - 1)) << to->at % 8;
    memcpy(to->bytes + to->at / 8, &word, 4);
    to->at += count;
}

static const char *decode_pieces(bit_stream *from, board *position) {
    board_put(position, (int)take_bits(from, 6), 'K');
    int black_king = (int)take_bits(from, 6);
    if (position->letters[black_king])
        return "both kings are on one square";
    board_put(position, black_king, 'k');
    for (int i = 0; i < 64; i++) {
        int square = i ^ IMAGE_FLIP;
        if (position->letters[square] || !take_bits(from, 1))
            continue;
        char letter = "PNBRQ\0\0\0pnbrq\0\0"[take_bits(from, 4)];
        if (!letter)
            return "a piece has an unknown code";
        board_put(position, square, letter);
    }
    return count_squares(occupied(position)) > PIECES_MAX ? "there are more than 32 pieces"
                                                          : why_pieces_are_unfit(position);
}

static const char *decode_position(const char *bytes, board *position) {
    bit_stream from = {0};
    memcpy(from.bytes, bytes, STREAM_BITS / 8);
    position->turn = (int)take_bits(&from, 1);
    const char *why = decode_pieces(&from, position);
    if (why)
        return why;
    for (size_t i = 0; i < COUNT_OF(RIGHTS); i++)
        position->castling |= (bitboard)take_bits(&from, 1) << RIGHTS[i];
    position->ep = take_bits(&from, 1) ? (int)take_bits(&from, 6) : NO_SQUARE;
    position->halfmove = take_bits(&from, 6);
    position->fullmove = take_bits(&from, 16);
    position->fullmove += !position->fullmove;
    position->halfmove |= take_bits(&from, 1) << 6;
    while (from.at < STREAM_BITS)
        if (take_bits(&from, 16))
            return "the position's bits run on";
    why = why_rights_are_unsound(position);
    return why || !castling_has_file_letter(position) ? why
                                                      : "a castling right fits no king and rook";
}

static const char *decode(const kernel *simd, const char *bytes, board *position, fields *known) {
    (void)simd;
    const char *why = decode_position(bytes, position);
    int sign = (uint8_t)bytes[38] == 0xFF ? -1 : (uint8_t)bytes[38];
    if (why || sign > 1)
        return why ? why : "the result is out of range";
    training_fields(known, (int16_t)load16(bytes + 32), sign, position->turn, true);
    unsigned word = load16(bytes + 34);
    known->best =
        word ? checked_move(position, word >> 6, word, KINDS[word >> 14], word >> 12) : NULL_MOVE;
    known->ply = load16(bytes + 36);
    known->has |= HAS_PLY | (word ? HAS_MOVE : 0U);
    return word && known->best == NULL_MOVE ? "the move is illegal" : NULL;
}

static void read_records(reader *in, const chunk *claimed) {
    read_fixed(in, claimed, SFBIN_SIZE, decode);
}

const form_reader SFBIN_READER = {.description = "sfbin",
                                  .traits = FORM_IS_BINARY | FORM_HAS_MOVERS_VALUES,
                                  .record_size = SFBIN_SIZE,
                                  .cut = cut_fixed,
                                  .read = read_records,
                                  TRAINING_FUNCTIONS};

static void encode_position(bit_stream *to, const board *position) {
    put_bits(to, (unsigned)position->turn, 1);
    put_bits(to, (unsigned)lowest_square(pieces(position, WHITE, KING)), 6);
    put_bits(to, (unsigned)lowest_square(pieces(position, BLACK, KING)), 6);
    for (int i = 0; i < 64; i++) {
        char letter = position->letters[i ^ IMAGE_FLIP];
        if (!letter)
            to->at++;
        else if (kind_of(letter) != KING)
            put_bits(to, (unsigned)(1 | kind_of(letter) << 1 | side_of(letter) << 4), 5);
    }
    for (size_t i = 0; i < COUNT_OF(RIGHTS); i++)
        put_bits(to, position->castling >> RIGHTS[i] & 1, 1);
    put_bits(to, position->ep != NO_SQUARE, 1);
    put_bits(to, (unsigned)position->ep, position->ep == NO_SQUARE ? 0 : 6);
    put_bits(to, position->halfmove, 6);
    put_bits(to, position->fullmove, 16);
    put_bits(to, position->halfmove >> 6, 1);
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    static const training_limits LIMITS = {
        .is_movers = true, .has_skip_mark = true, .halfmove_most = 127, .ply_most = UINT16_MAX};
    (void)options;
    training_record prepared;
    write_outcome outcome = training_prepare(of, LIMITS, &prepared);
    if (is_left_out(outcome))
        return outcome;
    const board *position = &prepared.position;
    bit_stream stream = {0};
    encode_position(&stream, position);
    move best = prepared.best;
    store16(stream.bytes + 32, prepared.score);
    store16(stream.bytes + 34, (unsigned)(move_to(best) | move_from(best) << 6) |
                                   promotion_code(best) << 12 |
                                   (unsigned)KINDS[kind_of_move(position, best)] << 14);
    store16(stream.bytes + 36, prepared.ply);
    store16(stream.bytes + 38, (uint8_t)result_sign(prepared.result, position->turn) | 0xFF00U);
    print_span(to, (span){stream.bytes, SFBIN_SIZE});
    return outcome;
}

static void append_marked(buffer *to, span bytes) {
    append_with_skip_mark(to, bytes, 32);
}

const form_writer SFBIN_WRITER = {.traits = FORM_IS_BINARY,
                                  .needs = HAS_SCORE | HAS_RESULT,
                                  .append_marked = append_marked,
                                  .encode = encode};
