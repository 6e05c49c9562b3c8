/* viriformat: each game is a marlinformat record, four bytes for each ply, and a zero word. */
#include "forms/training/training.h"

#define PLY_SIZE 4
/* Longer games are cut, which keeps each far below the limit for a record. */
#define WRITTEN_PLIES_MAX 65536

/* It swaps two numbers, and so serves in both directions. */
static const move_kind KINDS[4] = {MOVE_ORDINARY, MOVE_EN_PASSANT, MOVE_CASTLING, MOVE_PROMOTION};

/* 0 where the game does not end in `text`. */
static size_t game_size(span text) {
    for (size_t at = MARLIN_SIZE; at + PLY_SIZE <= text.size; at += PLY_SIZE)
        if (!load32(text.data + at))
            return at + PLY_SIZE;
    return 0;
}

static size_t plies_in(size_t size) {
    return (size - MARLIN_SIZE) / PLY_SIZE - 1;
}

static size_t cut(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)shape, (void)give_up;
    size_t whole = 0;
    for (size_t size; (size = game_size(span_from(text, whole))); whole += size)
        place->line += plies_in(size);
    return whole;
}

/* A bad move rejects its whole game, whose earlier moves may be wrong too. */
static void read_game(reader *in, span raw, uint64_t number) {
    board position = {0};
    fields first;
    const char *why = marlin_decode(in->options->simd, raw.data, &position, &first);
    board now = position;
    const char *plies = raw.data + MARLIN_SIZE;
    in->chain = number;
    size_t count = 0;
    for (in->steps.size = 0; !why && count < plies_in(raw.size); count++) {
        unsigned word = load16(plies + PLY_SIZE * count);
        move next = checked_move(&now, word, word >> 6, KINDS[word >> 14], word >> 12);
        why = next == NULL_MOVE ? "the move is illegal, so its game is left out" : NULL;
        BUFFER_ADD(move, &in->steps, next);
        move_play(&now, next);
    }
    if (why)
        training_reject(in, raw, number + count - (count > 0), why);
    if (!why && in->options->switches.hashes_chains)
        in->chain_hash = hash_of_line(in, &position, BUFFER_ITEMS(move, &in->steps),
                                      BUFFER_COUNT(move, &in->steps));
    for (size_t i = 0; !why && i < BUFFER_COUNT(move, &in->steps); i++) {
        span ply = {plies + PLY_SIZE * i, PLY_SIZE};
        fields known = {HAS_SCORE | HAS_RESULT | HAS_MOVE, (int16_t)load16(ply.data + 2),
                        .result = first.result, .best = BUFFER_ITEMS(move, &in->steps)[i]};
        training_accept(in, ply, number + i, &position, &known);
        move_play(&position, known.best);
    }
}

static void read_games(reader *in, const chunk *claimed) {
    uint64_t number = claimed->place.line;
    span text = claimed->text;
    for (size_t size; (size = game_size(text)); text = span_from(text, size)) {
        read_game(in, span_head(text, size), number);
        number += plies_in(size);
    }
    if (text.size)
        training_reject(in, text, number, "the file ends inside this game");
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    (void)options;
    training_record prepared;
    write_outcome outcome = training_prepare(of, MARLIN_LIMITS, &prepared);
    if (!is_left_out(outcome)) /* The move's two squares lie as in our own moves. */
        waiting_print(to, &prepared,
                      (prepared.best & 0xFFFU) | promotion_code(prepared.best) << 12 |
                          (unsigned)KINDS[kind_of_move(&prepared.position, prepared.best)] << 14);
    return outcome;
}

typedef struct FORM_STATE {
    chain_end end;
    size_t plies;
} open_game;

_Static_assert(sizeof(open_game) <= sizeof((form_chain *)0)->own, "a chain has room for it");

static void end_game(form_chain *chain) {
    if (OWN(open_game, chain)->plies)
        BUFFER_PUSH(&chain->ready, &(uint32_t){0});
    OWN(open_game, chain)->plies = 0;
}

static void join(form_chain *chain, span encoded) {
    open_game *game = OWN(open_game, chain);
    const waiting_record *last = &game->end.last;
    for (; encoded.size; game->plies++) {
        int halfmove = last->resets_clock ? 0 : last->halfmove + 1;
        int fullmove = last->fullmove + last->position.turn;
        if (!waiting_take(&encoded, &game->end) || !game->plies ||
            game->plies == WRITTEN_PLIES_MAX || last->halfmove != halfmove ||
            last->fullmove != fullmove) {
            end_game(chain);
            marlin_append(&chain->ready, &(training_record){waiting_unpack(last),
                                                            .result = (game_result)last->result});
        }
        BUFFER_PUSH(&chain->ready, &(uint32_t){last->step | (uint32_t)last->score << 16});
    }
}

const form_writer VIRI_WRITER = {.traits = FORM_IS_BINARY,
                                 .needs = HAS_SCORE | HAS_RESULT | HAS_MOVE,
                                 .encode = encode,
                                 .join = join,
                                 .end_chain = end_game};

const form_reader VIRI_READER = {.description = "viri",
                                 .traits = FORM_IS_BINARY | FORM_IS_DENSE,
                                 .cut = cut,
                                 .read = read_games,
                                 TRAINING_FUNCTIONS,
                                 .rewriter = &VIRI_WRITER};
