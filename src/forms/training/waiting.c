/* The records of a chained form, from encode() to join(). */
#include "chess/attacks.h"
#include "forms/training/training.h"

static ALWAYS_INLINE waiting_board pack_board(const board *position) {
    bitboard planes[4];
    board_planes(position, planes);
    return (waiting_board){{planes[0], planes[1], planes[2], planes[3]},
                           {(uint8_t)position->castling, (uint8_t)(position->castling >> 56)},
                           (uint8_t)(position->ep + 1),
                           (uint8_t)position->turn};
}

CLONED static void print_waiting(printer *to, training_record *of, unsigned step) {
    board *position = &of->position;
    int end = move_to(of->best);
    bitboard foes = position->sides[!position->turn];
    bool may_allow_ep = (move_from(of->best) ^ end) == 16 &&
                        (pawn_attacks(position->turn, end ^ 8) & foes & position->kinds[PAWN]);
    bool has_board_after =
        may_allow_ep || (of->best != NULL_MOVE && !move_is_plain(position, of->best));
    bool resets_clock = (position->kinds[PAWN] & bit(move_from(of->best))) | (foes & bit(end));
    BUFFER_ADD(waiting_record, &to->text, pack_board(position), (uint8_t)position->halfmove,
               of->result & 3, resets_clock, has_board_after, (uint16_t)position->fullmove,
               (uint16_t)of->ply, of->best, of->score, (uint16_t)step);
    if (has_board_after) {
        move_play(position, of->best);
        position->ep = ep_resolve(position, EP_LEGAL);
        BUFFER_PUSH(&to->text, (waiting_board[]){pack_board(position)});
    }
}

void waiting_print(printer *to, training_record *of, unsigned step) {
    print_waiting(to, of, step);
}

board waiting_unpack(const waiting_record *packed) {
    const waiting_board *from = &packed->position;
    board position = {
        {0, from->planes[3]}, .castling = from->rights[WHITE] | (bitboard)from->rights[BLACK] << 56,
        .turn = from->turn,   from->ep - 1,
        packed->halfmove,     packed->fullmove};
    for (int kind = PAWN; kind <= KING; kind++) {
        bitboard squares = ~(bitboard)0;
        for (int i = 0; i < 3; i++)
            squares &= (kind + 1) >> i & 1 ? from->planes[i] : ~from->planes[i];
        position.kinds[kind] = squares;
        position.sides[WHITE] |= squares & ~from->planes[3];
        for (; squares; squares &= squares - 1)
            position.letters[lowest_square(squares)] =
                letter_of((from->planes[3] & squares & -squares) != 0, kind);
    }
    return position;
}

bool waiting_take(span *encoded, chain_end *end) {
    const waiting_record *taken = (const waiting_record *)encoded->data;
    const waiting_board *now = &taken->position;
    bool follows = end->last.best != NULL_MOVE && taken->best != NULL_MOVE &&
                   taken->result == end->last.result && memcmp(now, &end->next, sizeof *now) == 0;
    int from = move_from(taken->best);
    int to = move_to(taken->best);
    end->next = (waiting_board){{0}, {now->rights[0], now->rights[1]}, .turn = !now->turn};
    for (int i = 0; i < 4; i++)
        end->next.planes[i] =
            (now->planes[i] & ~(bit(from) | bit(to))) | (now->planes[i] >> from & 1) << to;
    if (taken->has_board_after)
        end->next = *(const waiting_board *)(taken + 1);
    end->last = *taken;
    *encoded = span_from(*encoded, sizeof *taken + (taken->has_board_after ? sizeof *now : 0));
    return follows;
}
