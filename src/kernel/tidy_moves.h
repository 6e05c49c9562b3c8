/* Plays the words of a tidy game. A move goes straight to its origin, with no branch on its piece,
 * and on a board that stays in registers. Each vector kernel includes this. */
#pragma once

#include "chess/attacks.h"
#include "chess/notation.h"
#include "kernel/packed_game.h"

typedef struct {
    bitboard origins; /* none for a word that is not plain SAN */
    uint32_t offset;
    uint8_t size;
    uint8_t kind;
    uint8_t to;
} move_word;

/* Each plane has one bit of a piece's code. The codes from 1 to 6 are B, R, Q, P, N and K. So
 * among the pieces that slide, the first plane has the diagonals and the second the lines. */
typedef struct {
    bitboard planes[3];
    bitboard own; /* the mover's */
    bitboard enemies;
    bitboard touched; /* this and the next count from the last whole board */
    uint32_t clock;
} quick_board;

static ALWAYS_INLINE quick_board quick_board_of(const board *position) {
    const bitboard *kinds = position->kinds;
    return (quick_board){{kinds[BISHOP] | kinds[QUEEN] | kinds[KNIGHT],
                          kinds[ROOK] | kinds[QUEEN] | kinds[KING],
                          kinds[PAWN] | kinds[KNIGHT] | kinds[KING]},
                         position->sides[position->turn],
                         position->sides[!position->turn],
                         .clock = position->halfmove};
}

/* Brings a whole board up to date, after that many moves of which `end` follows the last. */
static void catch_up(board *position, quick_board now, size_t plies, const move *end) {
    if (!plies)
        return;
    for (int side = WHITE; side <= BLACK; side++)
        if (pieces(position, side, KING) & now.touched)
            position->castling &= ~rank_squares(back_rank(side));
    position->castling &= ~now.touched;
    position->fullmove += (uint32_t)((plies + (size_t)position->turn) / 2);
    position->turn ^= (int)(plies % 2);
    position->halfmove = now.clock;
    position->sides[position->turn] = now.own;
    position->sides[!position->turn] = now.enemies;
    bitboard first = now.planes[0], second = now.planes[1], leaping = now.planes[2];
    memcpy(position->kinds,
           (bitboard[]){leaping & ~(first | second), leaping & first, first & ~(second | leaping),
                        second & ~(first | leaping), first & second, leaping & second},
           sizeof position->kinds);
    while (now.touched) {
        int square = take_square(&now.touched);
        position->letters[square] =
            "\0BRQPNK\0\0brqpnk"[(first >> square & 1) | (second >> square & 1) << 1 |
                                 (leaping >> square & 1) << 2 |
                                 (position->sides[BLACK] >> square & 1) << 3];
    }
    int to = move_to(end[-1]);
    position->ep =
        (position->kinds[PAWN] & bit(to)) && (move_from(end[-1]) ^ to) == 16 ? to ^ 8 : NO_SQUARE;
}

static ALWAYS_INLINE bitboard first_if_free(const bitboard *between, bitboard candidates,
                                            bitboard present) {
    bitboard blockers = between[candidates ? lowest_square(candidates) : 64] & present;
    return candidates & -candidates & -(bitboard)(blockers == 0);
}

/* Those of the pieces that have a free way to the square. There are seldom more than two. */
static ALWAYS_INLINE bitboard unblocked(const bitboard *between, bitboard candidates,
                                        bitboard present) {
    bitboard found = first_if_free(between, candidates, present);
    candidates &= candidates - 1;
    do
        found |= first_if_free(between, candidates, present);
    while (__builtin_expect((candidates &= candidates - 1) != 0, 0));
    return found;
}

/* The enemies that attack the king of `side`, who has just moved. */
static ALWAYS_INLINE bitboard checking(const packing_tables *tables, const quick_board *now,
                                       size_t side) {
    bitboard first = now->planes[0], second = now->planes[1], leaping = now->planes[2];
    int king = lowest_square(now->own & second & leaping);
    const square_reach *reach = &REACH[king];
    bitboard near =
        (reach->knight & first) | (reach->king & second) | (reach->pawn[side] & ~(first | second));
    bitboard aligned = (tables->origins[WHITE][BISHOP][king] & first) |
                       (tables->origins[WHITE][ROOK][king] & second);
    return (near & leaping & now->enemies) |
           unblocked(tables->between[king], aligned & ~leaping & now->enemies,
                     now->own | now->enemies);
}

/* Plays words up to the first that is not plain SAN with one origin. Returns how many, or SIZE_MAX
 * where one has left its king in check. */
__attribute__((noinline)) static size_t play_plain_words(const packing_tables *tables,
                                                         board *position, const move_word *words,
                                                         size_t most, move *moves) {
    quick_board now = quick_board_of(position);
    size_t side = (size_t)position->turn;
    size_t count = 0;
    for (; count < most; count++, side ^= 1) {
        const move_word *word = &words[count];
        const san_kind *kind = &tables->of_kind[word->kind];
        bitboard to = bit(word->to);
        bitboard others = (now.planes[0] ^ kind->planes[0]) | (now.planes[1] ^ kind->planes[1]) |
                          (now.planes[2] ^ kind->planes[2]);
        bitboard from = unblocked(tables->between[word->to], word->origins & now.own & ~others,
                                  now.own | now.enemies);
        bitboard barred =
            now.own | (now.enemies & kind->needs_room) | (~now.enemies & kind->needs_victim);
        if (!from || ((from & (from - 1)) | (barred & to)))
            break;
        bitboard resets = (now.enemies & to) | kind->needs_room;
        now.clock = (now.clock + 1) & -(uint32_t)(resets == 0);
        now.touched |= from | to;
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++)
            now.planes[i] = (now.planes[i] & ~(from | to)) | (kind->planes[i] & to);
        now.own ^= from | to;
        now.enemies &= ~to;
        moves[count] = move_of(lowest_square(from), word->to, PAWN);
        if (checking(tables, &now, side))
            return SIZE_MAX;
        bitboard moved = now.own;
        now.own = now.enemies;
        now.enemies = moved;
    }
    catch_up(position, now, count, moves + count);
    return count;
}

/* Castling, promotions, pins and the like. NULL_MOVE for a word that is not tidy. */
static move rarer_move(const board *position, span word) {
    move parsed = NULL_MOVE;
    const char *flaw = NULL;
    if (span_equal(word, span_of("O-O")))
        return legal_castling(position, true);
    for (size_t i = 0; i < word.size; i++)
        if (!is_one_of(word.data[i], i ? "abcdefgh12345678xNBRQO=+#!?-" : "abcdefghNBRQKO"))
            return NULL_MOVE;
    return word.size > 1 && move_parse_flawed(position, word, &parsed, &flaw, &(problem){0}) &&
                   !flaw
               ? parsed
               : NULL_MOVE;
}

/* The board must have one king a side. The words' offsets count from `text`. */
static bool play_words(const packing_tables *tables, board *position, const char *text,
                       const move_word *words, size_t count, move *moves) {
    for (size_t done = 0; done < count; done++) {
        size_t plain = play_plain_words(tables, position, words + done, count - done, moves + done);
        if (plain == SIZE_MAX || (done += plain) == count)
            return plain != SIZE_MAX;
        moves[done] = rarer_move(position, (span){text + words[done].offset, words[done].size});
        if (moves[done] == NULL_MOVE)
            return false;
        move_play(position, moves[done]);
    }
    return true;
}
