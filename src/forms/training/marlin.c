/* marlinformat: 32 bytes a record. */
#include "forms/training/training.h"

enum { NO_EP = 64, CASTLING_ROOK = 6, BLACK_PIECE = 8 };

const char *marlin_decode(const kernel *simd, const char *bytes, board *position, fields *known) {
    static const char LETTERS[16] = "PNBRQKR\0pnbrqkr";
    const char *why = unpack_pieces(simd, load64(bytes), bytes + 8, LETTERS,
                                    1U << CASTLING_ROOK | 1U << (CASTLING_ROOK | BLACK_PIECE),
                                    position, &position->castling);
    unsigned ep = bytes[24] & 0x7F;
    if (why || ep > NO_EP || (uint8_t)bytes[30] > 2)
        return why ? why : "the en passant square or the result is out of range";
    position->turn = (uint8_t)bytes[24] >> 7;
    position->ep = ep == NO_EP ? NO_SQUARE : (int)ep;
    position->halfmove = (uint8_t)bytes[25];
    position->fullmove = MAX(load16(bytes + 26), 1);
    training_fields(known, (int16_t)load16(bytes + 28), bytes[30] - 1, WHITE, false);
    return why_rights_are_unsound(position);
}

void marlin_append(buffer *to, training_record *of) {
    static const uint8_t CODES[128] = {
        PIECE_CODES(0, BLACK_PIECE), ['C'] = CASTLING_ROOK, ['c'] = CASTLING_ROOK | BLACK_PIECE};
    board *position = &of->position;
    char bytes[MARLIN_SIZE] = {0};
    mark_castling_rooks(position);
    memcpy(bytes, &(bitboard){pack_pieces(position, IMAGE_SAME, CODES, bytes + 8)}, 8);
    bytes[24] = (char)(position->turn << 7 | (position->ep == NO_SQUARE ? NO_EP : position->ep));
    bytes[25] = (char)position->halfmove;
    store16(bytes + 26, position->fullmove);
    store16(bytes + 28, of->score);
    bytes[30] = (char)(1 + result_sign(of->result, WHITE));
    buffer_append(to, (span){bytes, sizeof bytes});
}

static void read_records(reader *in, const chunk *claimed) {
    read_fixed(in, claimed, MARLIN_SIZE, marlin_decode);
}

const form_reader MARLIN_READER = {.description = "marlin",
                                   .traits = FORM_IS_BINARY,
                                   .record_size = MARLIN_SIZE,
                                   .cut = cut_fixed,
                                   .read = read_records,
                                   TRAINING_FUNCTIONS};

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    (void)options;
    training_record prepared;
    write_outcome outcome = training_prepare(of, MARLIN_LIMITS, &prepared);
    if (is_left_out(outcome))
        return outcome;
    marlin_append(&to->text, &prepared);
    /* The last byte is its producer's. */
    if (reader_of(of)->layout->form == &MARLIN_READER && !to->text.failed)
        to->text.data[to->text.size - 1] = of->raw.data[MARLIN_SIZE - 1];
    return outcome;
}

const form_writer MARLIN_WRITER = {
    .traits = FORM_IS_BINARY, .needs = HAS_SCORE | HAS_RESULT, .encode = encode};
