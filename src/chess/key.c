#include "chess/key.h"

#include "base/text.h"
#include "chess/fen.h"

char *key_write_fields(char *to, const board *position, int ep) {
    memcpy(to, position->turn == WHITE ? " w " : " b ", 4);
    to += 3;
    *to = '-';
    to = position->castling ? castling_write(to, position, CASTLING_AS_KEY) : to + 1;
    *to++ = ' ';
    if (ep == NO_SQUARE)
        *to++ = '-';
    else
        to = square_write(to, ep);
    return to;
}

static void write_key(const board *position, int ep, position_key *key) {
    char *end = key_write_fields(board_write_placement(key->text, position), position, ep);
    key->size = (size_t)(end - key->text);
}

void key_finish_exact(char *end, const board *position, ep_mode mode, position_key *key) {
    int ep = position->ep == NO_SQUARE ? NO_SQUARE : ep_resolve(position, mode);
    key->size = (size_t)(key_write_fields(end, position, ep) - key->text);
    key->image = IMAGE_SAME;
}

static void apply_ignore(board *position, unsigned ignore) {
    if (ignore & IGNORE_EP)
        position->ep = NO_SQUARE;
    if (ignore & IGNORE_CASTLING)
        position->castling = 0;
    if (ignore & IGNORE_TURN)
        position->turn = WHITE;
}

static void keep_if_smaller(const board *position, int image, unsigned ignore, position_key *key) {
    board other = board_image(position, image);
    apply_ignore(&other, ignore);
    position_key candidate = {.image = image};
    write_key(&other, other.ep, &candidate);
    if (span_compare(key_span(&candidate), key_span(key)) < 0)
        *key = candidate;
}

void key_make(const board *position, const key_rules *rules, position_key *key) {
    int ep = ep_resolve(position, rules->ep);
    key->image = IMAGE_SAME;
    if (!rules->ignore && !rules->symmetry) {
        write_key(position, ep, key);
        return;
    }
    board loose = *position;
    loose.ep = ep;
    if (rules->symmetry == SYMMETRY_MOVER && loose.turn == BLACK)
        loose = board_image(&loose, key->image = IMAGE_FLIP);
    apply_ignore(&loose, rules->ignore);
    write_key(&loose, loose.ep, key);
    bool flip = rules->symmetry & SYMMETRY_FLIP;
    bool mirror = (rules->symmetry & SYMMETRY_MIRROR) && !loose.castling;
    if (flip)
        keep_if_smaller(&loose, IMAGE_FLIP, rules->ignore, key);
    if (mirror)
        keep_if_smaller(&loose, IMAGE_MIRROR, rules->ignore, key);
    if (flip && mirror)
        keep_if_smaller(&loose, IMAGE_FLIP | IMAGE_MIRROR, rules->ignore, key);
}

void clean_fen_of(const board *position, ep_mode mode, castling_style style, position_key *into) {
    char *end = board_write_placement(into->text, position);
    key_finish_exact(end, position, mode, into);
    if (style != CASTLING_AS_KEY) /* Every style has one letter for each right. */
        castling_write(end + strlen(" w "), position, style);
}

span key_with_clocks(position_key *exact, const board *position) {
    char *to = exact->text + exact->size;
    *to++ = ' ';
    to = text_write_count(to, position->halfmove);
    *to++ = ' ';
    return span_between(exact->text, text_write_count(to, position->fullmove));
}

span whole_fen_of(board position, ep_mode mode, castling_style style, position_key *room) {
    position.fullmove = MAX(position.fullmove, 1);
    clean_fen_of(&position, mode, style, room);
    return key_with_clocks(room, &position);
}

bool key_board(span key, board *position) {
    fen parsed;
    problem found;
    if (!fen_parse(key, false, &parsed, &found))
        return false;
    fen_resolve_castling(&parsed, false);
    *position = parsed.position;
    return true;
}
