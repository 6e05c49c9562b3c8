/* Only playing its moves shows where a chain ends. Each worker does that before its turn, from the
 * first bytes of its block that make a sound chain. The cut then steps from chain to chain, and
 * plays only those that nobody has decoded, so a wrong guess costs nothing but time. */
#include "forms/training/binpack.h"

#define PAYLOAD_MAX (100 * MIB)
/* Looking ahead gives up after so many bytes that start no chain. */
#define GUESSES_MAX 2048
/* In a place's first word, beside the bytes that are left of the chunk. */
#define CHUNK_IS_DAMAGED ((uint64_t)1 << 32)

static const char NEEDS_MORE[] = "the file ends inside this chain";

typedef struct {
    move best;
    int16_t score;
} chain_step;

typedef struct {
    const char *start;
    size_t first_step; /* in the array that its steps were added to */
    board stem;
    chain_step first;
    int sign;
    uint32_t ply;
    size_t count;
    size_t size;
    const char *illegal; /* a fault that leaves the chain's end known */
} chain;

typedef struct {
    span bytes; /* 8 more are readable */
    size_t at;
} bit_reader;

static ALWAYS_INLINE unsigned take_bits(bit_reader *from, unsigned count) {
    uint64_t bits = __builtin_bswap64(load64(from->bytes.data + from->at / 8)) << from->at % 8;
    from->at += count;
    return (unsigned)(bits >> 32 >> (32 - count));
}

static unsigned load_big16(const char *at) {
    return __builtin_bswap16(load16(at));
}

static ALWAYS_INLINE int nth_square(bitboard squares, unsigned number) {
    for (; number; number--)
        squares &= squares - 1;
    return lowest_square(squares);
}

static const char *decode_stem(const char *bytes, chain *into) {
    static const char LETTERS[16] = "PpNnBbRrQqKkPRrk";
    board *position = &into->stem;
    *position = (board){.ep = NO_SQUARE};
    bitboard marked;
    const char *why = unpack_pieces(NULL, __builtin_bswap64(load64(bytes)), bytes + 8, LETTERS,
                                    0xF000, position, &marked);
    if (why)
        return why;
    bitboard jumped = marked & position->kinds[PAWN];
    position->castling = marked & position->kinds[ROOK];
    position->turn = (marked & position->kinds[KING]) != 0;
    if (jumped && (!is_single(jumped) || rank_of(lowest_square(jumped)) != 4 - position->turn))
        return "the pawn that can be taken en passant is misplaced";
    if (jumped) {
        board_lift(position, lowest_square(jumped));
        board_put(position, lowest_square(jumped), letter_of(!position->turn, PAWN));
        position->ep = lowest_square(jumped) + forward(position->turn);
    }
    unsigned word = load_big16(bytes + 24);
    unsigned result = load_big16(bytes + 28) >> 14;
    into->ply = load_big16(bytes + 28) & 0x3FFF;
    into->sign = unfold(result);
    into->count = load_big16(bytes + 32) + 1;
    position->halfmove = (uint8_t)bytes[31];
    if (result == 3 || why_rights_are_unsound(position) || castling_has_file_letter(position))
        return "the result or a castling right is impossible";
    into->first.best =
        word ? checked_move(position, word >> 8, word >> 2, (move_kind)(word >> 14), word)
             : NULL_MOVE;
    into->first.score = (int16_t)unfold(load_big16(bytes + 26));
    return into->first.best == NULL_MOVE && (word || into->count > 1) ? "the move is illegal"
                                                                      : NULL;
}

static ALWAYS_INLINE void play(board *position, move played) {
    move_play(position, played);
    position->ep = position->ep == NO_SQUARE ? NO_SQUARE : ep_resolve(position, EP_LEGAL);
}

static ALWAYS_INLINE bool decode_step(bit_reader *from, const board *position, chain_step *step) {
    bitboard own = position->sides[position->turn];
    unsigned count = (unsigned)count_squares(own);
    unsigned number = take_bits(from, width_of(count));
    if (number >= count)
        return false;
    int origin = nth_square(own, number);
    choice_list list = choices_of(position, origin);
    if ((number = take_bits(from, width_of(list.count))) >= list.count)
        return false;
    unsigned plain = list.rooks ? (unsigned)count_squares(list.squares) : list.count;
    if (number >= plain)
        step->best = move_of(origin, nth_square(list.rooks, number - plain), PAWN);
    else if (list.each == 4)
        step->best =
            move_of(origin, nth_square(list.squares, number / 4), KNIGHT + (int)number % 4);
    else
        step->best = move_of(origin, nth_square(list.squares, number), PAWN);
    /* Up to four groups of five bits. The first bit of each says that another follows. */
    unsigned bits = take_bits(from, 20);
    unsigned last_groups = ~bits & 0x84210;
    unsigned unused = (unsigned)highest_square(last_groups | 0x10) - 4;
    from->at -= unused;
    bits &= ~0U << unused;
    unsigned change =
        (bits >> 15 & 0xF) | (bits >> 6 & 0xF0) | (bits << 3 & 0xF00) | (bits & 0xF) << 12;
    step->score = (int16_t)(unfold(change) - step->score);
    return last_groups && (number < plain || move_is_legal(position, step->best));
}

/* `steps` is NULL where only the chain's end matters. Returns a fault that hides that end. */
CLONED static const char *decode_chain(span bytes, chain *into, buffer *steps) {
    const char *why = bytes.size < STEM_SIZE ? NEEDS_MORE : decode_stem(bytes.data, into);
    if (why)
        return why;
    board position = into->stem;
    chain_step step = into->first;
    bit_reader from = {span_from(bytes, STEM_SIZE), 0};
    into->start = bytes.data;
    into->first_step = steps ? BUFFER_COUNT(chain_step, steps) : 0;
    into->illegal = NULL;
    for (size_t i = 0;;) {
        if (steps)
            BUFFER_ADD(chain_step, steps, step.best, step.score);
        if (++i == into->count)
            break;
        play(&position, step.best);
        if (i > 1 && checkers(&position, !position.turn))
            into->illegal = "a move of this chain is illegal";
        bool is_sound = decode_step(&from, &position, &step);
        if (from.at > 8 * from.bytes.size)
            return NEEDS_MORE;
        if (!is_sound)
            return "a move of this chain is impossible";
    }
    if (into->count > 1 && !move_is_legal(&position, step.best))
        into->illegal = "a move of this chain is illegal";
    into->size = STEM_SIZE + (from.at + 7) / 8;
    return take_bits(&from, (unsigned)(-from.at % 8)) ? "the chain's bits run on" : NULL;
}

static void look_ahead(span block, const read_options *options, decoded_ahead *into) {
    (void)options;
    into->records.size = into->details.size = 0;
    /* The steps of wrong guesses count too, since a long one is as slow as many short ones. */
    for (size_t wasted = 0; block.size >= STEM_SIZE && wasted < GUESSES_MAX;) {
        chain next;
        size_t steps_size = into->details.size;
        if (!decode_chain(block, &next, &into->details)) {
            BUFFER_PUSH(&into->records, &next);
            block = span_from(block, next.size);
            continue;
        }
        wasted += 1 + (into->details.size - steps_size) / sizeof(chain_step) * 16;
        into->details.size = steps_size;
        block = span_from(block, 1);
    }
}

/* The chain decoded ahead that starts `bytes` and ends within them, if any. `*passed` counts those
 * that lie before. */
static const chain *find_decoded(const decoded_ahead *ahead, size_t *passed, span bytes) {
    for (; ahead && *passed < BUFFER_COUNT(chain, &ahead->records); ++*passed) {
        const chain *next = &BUFFER_ITEMS(chain, &ahead->records)[*passed];
        if ((uintptr_t)next->start >= (uintptr_t)bytes.data)
            return next->start == bytes.data && next->size <= bytes.size ? next : NULL;
    }
    return NULL;
}

static bool is_header(const char *at) {
    return memcmp(at, BINPACK_MAGIC, 4) == 0 && load32(at + 4) <= PAYLOAD_MAX;
}

/* Takes bytes of a chunk that is, or has just proved to be, damaged. */
static span take_damaged(span *text, uint64_t *state) {
    span taken = span_head(*text, (uint32_t)*state);
    *text = span_from(*text, taken.size);
    *state = (uint32_t)*state - taken.size;
    *state |= *state ? CHUNK_IS_DAMAGED : 0;
    return taken;
}

CLONED static void accept_chain(reader *in, const chain *read, const buffer *steps, span raw,
                                uint64_t number) {
    board *position = (board[]){read->stem};
    in->chain = number;
    if (in->options->switches.hashes_chains && !steps->failed) {
        line_hash line = line_hash_begin(in, position);
        for (size_t i = 0; i < read->count; i++)
            line_hash_add(&line, BUFFER_ITEMS(chain_step, steps)[read->first_step + i].best);
        in->chain_hash = line.value;
    }
    for (size_t i = 0; i < read->count && !steps->failed; i++) {
        chain_step step = BUFFER_ITEMS(chain_step, steps)[read->first_step + i];
        if (i)
            play(position, BUFFER_ITEMS(chain_step, steps)[read->first_step + i - 1].best);
        fields known;
        training_fields(&known, step.score, i % 2 ? -read->sign : read->sign, position->turn, true);
        known.has |= HAS_PLY | (step.best == NULL_MOVE ? 0U : HAS_MOVE);
        known.best = step.best;
        known.ply = read->ply + (uint32_t)i;
        position->fullmove = known.ply / 2 + 1;
        position->halfmove &= 0xFF;
        training_accept(in, span_head(raw, 0), number + i, position, &known);
    }
}

static void reject_rest(reader *in, span raw, uint64_t number, const char *why, bool continues) {
    if (!in)
        return;
    problem found;
    problem_set(&found, PROBLEM_DAMAGED, NULL, "%s; the rest of its chunk is left out", why);
    in->sink.reject(in->sink.context, &(rejection){raw, number, PROBLEM_DAMAGED, found.message,
                                                   number, 1, continues});
}

/* False where `text` ends inside the chain, and its chunk does not. */
static bool take_chain(reader *in, span *text, chunk_place *place, size_t *passed) {
    uint64_t *state = &place->own[0];
    const chain *known = find_decoded(place->ahead, passed, span_head(*text, *state));
    buffer *steps = in ? &in->steps : NULL;
    if (steps)
        steps->size = 0;
    chain decoded;
    const char *why = known ? NULL : decode_chain(span_head(*text, *state), &decoded, steps);
    if (why == NEEDS_MORE && text->size < *state)
        return false;
    if (why) {
        reject_rest(in, take_damaged(text, state), place->line++,
                    why == NEEDS_MORE ? "the chain runs past its chunk" : why, false);
        return true;
    }
    const chain *next = known ? known : &decoded;
    if (in && next->illegal)
        training_reject(in, span_head(*text, next->size), place->line, next->illegal);
    else if (in)
        accept_chain(in, next, known ? &place->ahead->details : steps, *text, place->line);
    *text = span_from(*text, next->size);
    *state -= next->size;
    place->line += next->count;
    return true;
}

/* Goes through headers and whole chains, and returns what is left. `in` is NULL for the cut. */
static span walk(reader *in, span text, chunk_place *place) {
    uint64_t *state = &place->own[0];
    for (size_t passed = 0; text.size >= (*state ? 1 : HEADER_SIZE);) {
        if (*state & CHUNK_IS_DAMAGED) {
            reject_rest(in, take_damaged(&text, state), place->line, "", true);
        } else if (*state) {
            if (!take_chain(in, &text, place, &passed))
                break;
        } else if (is_header(text.data)) {
            *state = load32(text.data + 4);
            text = span_from(text, HEADER_SIZE);
        } else {
            if (in)
                in->sink.reject(in->sink.context,
                                &(rejection){text, place->line, PROBLEM_DAMAGED,
                                             "expected BINP and a length of at most 100 MiB",
                                             place->line, 1, .is_fatal = true});
            return span_head(text, 0);
        }
    }
    return text;
}

static size_t cut(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)shape, (void)give_up;
    return text.size - walk(NULL, text, place).size;
}

static void read_chunks(reader *in, const chunk *claimed) {
    chunk_place place = claimed->place;
    span left = walk(in, claimed->text, &place);
    uint64_t state = place.own[0];
    if (left.size || (claimed->ends_file && state && !(state & CHUNK_IS_DAMAGED)))
        training_reject(in, left, place.line,
                        left.size && state ? NEEDS_MORE : "the file ends inside a chunk");
}

const form_reader BINPACK_READER = {.description = "binpack",
                                    .traits =
                                        FORM_IS_BINARY | FORM_IS_DENSE | FORM_HAS_MOVERS_VALUES,
                                    .magic = BINPACK_MAGIC,
                                    .cut = cut,
                                    .look_ahead = look_ahead,
                                    .read = read_chunks,
                                    TRAINING_FUNCTIONS,
                                    .rewriter = &BINPACK_WRITER};
