#include "chess/moves.h"

#include "chess/attacks.h"
#include "chess/rights.h"

static bitboard step_back(bitboard squares, int side) {
    return side == WHITE ? squares >> 8 : squares << 8;
}

static bitboard pawn_origins(const board *position, int to) {
    int side = position->turn;
    bitboard captures = pawn_attacks(!side, to);
    if (position->sides[!side] & bit(to))
        return captures;
    bitboard behind = step_back(bit(to), side);
    bitboard double_step =
        step_back(behind & ~occupied(position), side) & rank_squares(side == WHITE ? 1 : 6);
    bool is_ep_target = to == position->ep && ep_follows_double_step(position);
    return behind | double_step | (is_ep_target ? captures : 0);
}

static ALWAYS_INLINE bool leaves_king_safe(const board *position, int kind, int from, int to) {
    int side = position->turn;
    if (kind == PAWN && file_of(from) != file_of(to) && !position->letters[to])
        return ep_capture_is_legal(position, from);
    bitboard kings = pieces(position, side, KING);
    if (kind == KING)
        kings ^= bit(from) | bit(to);
    bitboard present = (occupied(position) ^ bit(from)) | bit(to);
    return !(checkers_of(position, side, kings, present) & ~bit(to));
}

CLONED static bitboard find_origins(const board *position, int kind, int to, bitboard candidates) {
    candidates &= pieces(position, position->turn, kind);
    if (!candidates || (position->sides[position->turn] & bit(to)))
        return 0;
    candidates &=
        kind == PAWN ? pawn_origins(position, to) : piece_attacks(kind, to, occupied(position));
    bitboard legal = 0;
    while (candidates) {
        int from = take_square(&candidates);
        if (leaves_king_safe(position, kind, from, to))
            legal |= bit(from);
    }
    return legal;
}

bitboard legal_origins(const board *position, int kind, int to, bitboard candidates) {
    return find_origins(position, kind, to, candidates);
}

/* Both ends included; the squares share a rank. */
static bitboard squares_from_to(int a, int b) {
    return (bit(MAX(a, b)) - bit(MIN(a, b))) | bit(MAX(a, b));
}

static int castled_king(int king, int rook) {
    return square_at(rook > king ? FILE_G : FILE_C, rank_of(king));
}

static int castled_rook(int king, int rook) {
    return square_at(rook > king ? FILE_F : FILE_D, rank_of(king));
}

move legal_castling(const board *position, bool kingside) {
    int side = position->turn;
    int king = castling_king(position, side);
    if (king == NO_SQUARE)
        return NULL_MOVE;
    bitboard wing = kingside ? ~(bit(king) - 1) : bit(king) - 1;
    bitboard rooks = position->castling & rank_squares(rank_of(king)) & wing;
    if (!rooks)
        return NULL_MOVE;
    int rook = lowest_square(rooks);
    int king_to = castled_king(king, rook);
    int rook_to = castled_rook(king, rook);
    bitboard others = occupied(position) ^ bit(king) ^ bit(rook);
    if ((others & (squares_from_to(king, king_to) | squares_from_to(rook, rook_to))) ||
        checkers_of(position, side, squares_from_to(king, king_to), others | bit(rook)) ||
        checkers_of(position, side, bit(king_to), others | bit(rook_to)))
        return NULL_MOVE;
    return move_of(king, rook, PAWN);
}

bool move_is_legal(const board *position, move played) {
    int from = move_from(played);
    int to = move_to(played);
    if (played == NULL_MOVE || played >> 12 > QUEEN || !position->letters[from])
        return false;
    if (move_is_castling(position, played))
        return played == legal_castling(position, to > from);
    int kind = kind_of(position->letters[from]);
    bool promotes = kind == PAWN && rank_of(to) == back_rank(!position->turn);
    return promotes == (move_promotion(played) != PAWN) &&
           legal_origins(position, kind, to, bit(from));
}

static bitboard reach(const board *position, int kind, int from) {
    if (kind != PAWN)
        return piece_attacks(kind, from, occupied(position));
    bitboard one_step = step_back(bit(from), !position->turn);
    return pawn_attacks(position->turn, from) | one_step | step_back(one_step, !position->turn);
}

static move *add_moves_from(const board *position, int from, move *next) {
    int kind = kind_of(position->letters[from]);
    for (bitboard targets = reach(position, kind, from); targets;) {
        int to = take_square(&targets);
        if (!legal_origins(position, kind, to, bit(from)))
            continue;
        if (kind == PAWN && rank_of(to) == back_rank(!position->turn)) {
            for (int promotion = KNIGHT; promotion <= QUEEN; promotion++)
                *next++ = move_of(from, to, promotion);
        } else {
            *next++ = move_of(from, to, PAWN);
        }
    }
    return next;
}

size_t legal_moves(const board *position, move moves[MOVES_MAX]) {
    move *next = moves;
    for (bitboard own = position->sides[position->turn]; own;)
        next = add_moves_from(position, take_square(&own), next);
    for (int kingside = 0; kingside < 2; kingside++) {
        *next = legal_castling(position, kingside);
        next += *next != NULL_MOVE;
    }
    return (size_t)(next - moves);
}

bool move_begin_special(board *position, move played) {
    int side = position->turn;
    int from = move_from(played);
    int to = move_to(played);
    if (played == NULL_MOVE || move_is_castling(position, played)) {
        if (played != NULL_MOVE) {
            char rook = board_lift(position, to);
            board_put(position, castled_king(from, to), board_lift(position, from));
            board_put(position, castled_rook(from, to), rook);
            position->castling &= ~rank_squares(rank_of(from));
        }
        position->ep = NO_SQUARE;
        position->halfmove++;
        position->fullmove += (uint32_t)side;
        position->turn = !side;
        return false;
    }
    bitboard kings = position->kinds[KING];
    position->castling &=
        ~(bit(from) | bit(to) | (kings & bit(from) ? rank_squares(back_rank(side)) : 0));
    if (kings & bit(to) && rank_of(to) == back_rank(!side))
        position->castling &= ~rank_squares(rank_of(to));
    if (move_is_en_passant(position, played))
        board_lift(position, to - forward(side));
    if (move_promotion(played) != PAWN) {
        board_lift(position, from);
        board_put(position, from, letter_of(side, move_promotion(played)));
        position->halfmove = UINT32_MAX; /* so that the next is 0, as after any pawn's move */
    }
    return true;
}

move move_for_key(const board *position, move played, int image) {
    if (played == NULL_MOVE)
        return played;
    int from = move_from(played);
    int to = move_to(played);
    if (move_is_castling(position, played) && !castling_has_file_letter(position))
        to = castled_king(from, to);
    return move_of(from ^ image, to ^ image, move_promotion(played));
}
