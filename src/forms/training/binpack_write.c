/* Chains wherever it can, and starts chunks where Stockfish's tools do, so the bytes are theirs. */
#include "forms/training/binpack.h"

static const training_limits LIMITS = {
    .is_movers = true, .has_skip_mark = true, .halfmove_most = UINT8_MAX, .ply_most = 16383};

/* The chain's `held` is the payload of the chunk that is open. */
typedef struct FORM_STATE {
    chain_end end;
    size_t count_at;
    unsigned steps;
    unsigned free_bits; /* of the last byte */
} open_chain;

_Static_assert(sizeof(open_chain) <= sizeof((form_chain *)0)->own, "a chain has room for it");

static void store_big16(char *at, unsigned value) {
    store16(at, __builtin_bswap16((uint16_t)value));
}

static void end_chunk(form_chain *chain) {
    if (!chain->held.size)
        return;
    buffer_append(&chain->ready, span_of(BINPACK_MAGIC));
    BUFFER_PUSH(&chain->ready, &(uint32_t){(uint32_t)chain->held.size});
    buffer_append(&chain->ready, buffer_span(&chain->held));
    chain->held.size = 0;
}

static void write_stem(char *bytes, const waiting_record *of) {
    /* Beside the pieces: a pawn that can be taken en passant, the rooks that hold a right, and
     * Black's king when Black is to move. */
    static const uint8_t CODES[128] = {
        ['p'] = 1, ['N'] = 2,  ['n'] = 3,  ['B'] = 4,  ['b'] = 5,  ['R'] = 6,  ['r'] = 7, ['Q'] = 8,
        ['q'] = 9, ['K'] = 10, ['k'] = 11, ['E'] = 12, ['C'] = 13, ['c'] = 14, ['m'] = 15};
    board position = waiting_unpack(of);
    store_big16(bytes + 24, (unsigned)kind_of_move(&position, of->best) << 14 |
                                (unsigned)(move_from(of->best) << 8 | move_to(of->best) << 2) |
                                promotion_code(of->best));
    mark_castling_rooks(&position);
    position.letters[lowest_square(pieces(&position, BLACK, KING))] = "km"[position.turn];
    if (position.ep != NO_SQUARE)
        position.letters[position.ep - forward(position.turn)] = 'E';
    bitboard squares = pack_pieces(&position, IMAGE_SAME, CODES, bytes + 8);
    memcpy(bytes, &(bitboard){__builtin_bswap64(squares)}, 8);
    store_big16(bytes + 26, fold((int16_t)of->score));
    store_big16(bytes + 28,
                fold(result_sign((game_result)of->result, position.turn)) << 14 | of->ply);
    store_big16(bytes + 30, of->halfmove);
    store_big16(bytes + 32, 0);
}

/* The bits that pick the move's piece and its choice, above four bits that count them. */
static ALWAYS_INLINE unsigned encode_move(const board *position, move played) {
    bitboard own = position->sides[position->turn];
    int from = move_from(played);
    bitboard to = bit(move_to(played));
    choice_list list = choices_of(position, from);
    bitboard earlier =
        list.rooks & to ? list.squares | (list.rooks & (to - 1)) : list.squares & (to - 1);
    unsigned choice = (unsigned)count_squares(earlier) * list.each + promotion_code(played);
    unsigned bits = (unsigned)count_squares(own & (bit(from) - 1)) << width_of(list.count) | choice;
    return bits << 4 | (width_of((unsigned)count_squares(own)) + width_of(list.count));
}

static ALWAYS_INLINE void append_step(form_chain *chain, unsigned step, unsigned change) {
    open_chain *open = OWN(open_chain, chain);
    uint64_t bits = step >> 4;
    unsigned count = step & 15;
    do {
        bits = bits << 5 | (change > 15 ? 16U : 0) | (change & 15);
        count += 5;
    } while (change >>= 4);
    char *end = buffer_reserve(&chain->held, 8);
    if (!end)
        return;
    uint64_t word = (uint64_t)(uint8_t)end[-1] << 56 | bits << (56 + open->free_bits - count);
    memcpy(end - 1, &(uint64_t){__builtin_bswap64(word)}, 8);
    size_t added = (count + 7 - open->free_bits) / 8;
    chain->held.size += added;
    open->free_bits += 8 * (unsigned)added - count;
    store_big16(chain->held.data + open->count_at, ++open->steps);
}

CLONED static void join(form_chain *chain, span encoded) {
    open_chain *open = OWN(open_chain, chain);
    const waiting_record *last = &open->end.last;
    while (encoded.size && !chain->held.failed) {
        unsigned score_before = last->score;
        int ply = last->ply + 1;
        if (waiting_take(&encoded, &open->end) && chain->held.size && last->ply == ply) {
            append_step(chain, last->step, fold((int16_t)(last->score + score_before)));
            continue;
        }
        if (chain->held.size >= MIB)
            end_chunk(chain);
        char *room = buffer_extend(&chain->held, STEM_SIZE);
        if (room)
            write_stem(room, last);
        open->count_at = chain->held.size - 2;
        open->steps = open->free_bits = 0;
    }
}

CLONED static write_outcome encode(printer *to, const record *of, const write_options *options) {
    (void)options;
    training_record prepared;
    write_outcome outcome = training_prepare(of, LIMITS, &prepared);
    if (!is_left_out(outcome))
        waiting_print(to, &prepared, encode_move(&prepared.position, prepared.best));
    return outcome;
}

static void append_marked(buffer *to, span bytes) {
    append_with_skip_mark(to, bytes, offsetof(waiting_record, score));
}

/* It needs a move, because trainers' readers crash on a null one. */
const form_writer BINPACK_WRITER = {.traits = FORM_IS_BINARY,
                                    .needs = HAS_SCORE | HAS_RESULT | HAS_MOVE,
                                    .append_marked = append_marked,
                                    .encode = encode,
                                    .join = join,
                                    .end_chain = end_chunk};
