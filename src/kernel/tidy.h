/* The key of a tidy FEN, which never becomes a board: its placement is checked and then copied.
 * Each kernel includes this and defines scan_placement(), so that both are compiled as one for its
 * instruction set. Loads of several bytes assume a little-endian CPU. */
#pragma once

#include "kernel/kernel.h"
#include "kernel/tidy_image.h"

/* Bit i of each mask speaks of byte i. */
typedef struct {
    uint64_t slashes;
    uint64_t on_e_file; /* the pieces that stand there; other bytes' bits mean nothing */
} placement_marks;

/* The size of the placement at `text` if it is valid, has no adjacent digits, and a space follows
 * it within 64 bytes. Else 0. Unless `key` is NULL, it gets the pieces, and a state without the
 * other fields. */
static ALWAYS_INLINE size_t scan_placement(const char *text, placement_marks *marks,
                                           board_key *key);

/* Each plane has a bit for each piece. */
static ALWAYS_INLINE void set_planes(board_key *key, const uint64_t planes[4]) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        key->planes[0][i] = (uint32_t)planes[i];
    if (count_squares(key->squares) <= 32)
        return;
    key->state |= STATE_IS_LONG;
    for (size_t i = 0; i < 4; i++)
        key->planes[1][i] = (uint32_t)(planes[i] >> 32);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fendex needs a little-endian CPU");

enum { RIGHT_K = 1, RIGHT_Q = 2, RIGHT_k = 4, RIGHT_q = 8 };

static const unsigned char RIGHTS[256] = {
    ['K'] = RIGHT_K, ['Q'] = RIGHT_Q, ['k'] = RIGHT_k, ['q'] = RIGHT_q};

/* The castling field for each set of rights, with the space after it; the last byte is its size. */
static const char FIELDS[16][8] = {
    "- \0\0\0\0\0\2", "K \0\0\0\0\0\2", "Q \0\0\0\0\0\2", "KQ \0\0\0\0\3",
    "k \0\0\0\0\0\2", "Kk \0\0\0\0\3",  "Qk \0\0\0\0\3",  "KQk \0\0\0\4",
    "q \0\0\0\0\0\2", "Kq \0\0\0\0\3",  "Qq \0\0\0\0\3",  "KQq \0\0\0\4",
    "kq \0\0\0\0\3",  "Kkq \0\0\0\4",   "Qkq \0\0\0\4",   "KQkq \0\0\5"};

typedef struct {
    const char *text;
    size_t size;
    placement_marks marks;
} placement;

/* The rights whose king and rook are at home. */
static ALWAYS_INLINE unsigned rights_at_home(const placement *p) {
    size_t top_end = (size_t)lowest_square(p->marks.slashes);
    size_t bottom = (size_t)highest_square(p->marks.slashes) + 1;
    /* The e-file's mark may be missing, or on a digit; then the byte found is no king. */
    size_t e8 = (size_t)lowest_square(p->marks.on_e_file | bit((int)top_end));
    size_t e1 = bottom + (size_t)lowest_square((p->marks.on_e_file | bit((int)p->size)) >> bottom);
    unsigned white = (unsigned)(p->text[p->size - 1] == 'R') | (unsigned)(p->text[bottom] == 'R')
                                                                   << 1;
    unsigned black = (unsigned)(p->text[top_end - 1] == 'r') | (unsigned)(p->text[0] == 'r') << 1;
    return white * (p->text[e1] == 'K') | black * (p->text[e8] == 'k') << 2;
}

/* False only where no pawn can be beside the one that stepped. */
static bool may_capture(const placement *p, bool white_to_move) {
    uint64_t slashes = p->marks.slashes;
    for (int skipped = 0; skipped < 2; skipped++)
        slashes &= slashes - 1;
    slashes &= slashes - !white_to_move;
    const char *rank = p->text + take_square(&slashes) + 1;
    const char *end = p->text + lowest_square(slashes);
    bool pawns_touch = false;
    for (int i = 0; i < 7; i++)
        pawns_touch |= (rank + i + 1 < end) & ((rank[i] ^ rank[i + 1]) == ('p' ^ 'P')) &
                       ((rank[i] | ('p' ^ 'P')) == 'p');
    return pawns_touch;
}

static const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_digit(*at))
        at++;
    return at;
}

/* True for 4 to 8 bytes that are two numbers, each after a space. */
static ALWAYS_INLINE bool is_two_clocks(const char *text, size_t size) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t bytes;
    memcpy(&bytes, text, 8);
    uint64_t inside = ~(uint64_t)0 >> (64 - 8 * size);
    uint64_t values = (bytes ^ ones * '0') & inside;
    uint64_t others = (((values + ones * 0x76) | values) >> 7) & ones & inside;
    uint64_t second = others ^ 1;
    return ((bytes ^ ones * ' ') & others * 0xFF) == 0 && (second & (second - 1)) == 0 &&
           (second & inside >> 8 & ~(uint64_t)0xFFFF) != 0;
}

/* The end of the spelling, or NULL where what follows the fourth field needs the plain parser. */
static ALWAYS_INLINE const char *skip_clocks(const char *at, const char *end) {
    if ((size_t)(end - at) - 4 <= 4 && is_two_clocks(at, (size_t)(end - at)))
        return end;
    if (end - at >= 4 && at[0] == ' ' && is_digit(at[1])) {
        at = skip_digits(at + 2, end);
        if (end - at < 2 || at[0] != ' ' || !is_digit(at[1]))
            return NULL;
        at = skip_digits(at + 2, end);
    }
    if (at == end || *at == ';' || *at == ',')
        return at;
    if (*at != ' ')
        return NULL;
    return at + 1 == end || is_letter(at[1]) || at[1] == ';' || at[1] == '[' || at[1] == '|' ? at
                                                                                             : NULL;
}

/* The placement is written already, and `keyed` has its image. */
static ALWAYS_INLINE void write_fields(size_t placement_size, bool white_to_move, unsigned rights,
                                       span ep, unsigned ignore, keyed_fen *keyed) {
    int image = keyed->room.image;
    bool is_flipped = image & IMAGE_FLIP;
    rights = is_flipped ? (rights >> 2 | rights << 2) & 15 : rights;
    char *to = keyed->room.text + placement_size;
    *to++ = ' ';
    *to++ = white_to_move != is_flipped || (ignore & IGNORE_TURN) ? 'w' : 'b';
    *to++ = ' ';
    memcpy(to, FIELDS[rights], 8);
    to += FIELDS[rights][7];
    *to = '-';
    if (ep.size == 2)
        square_write(to, square_named(ep.data[0], ep.data[1]) ^ image);
    keyed->key = span_between(keyed->room.text, to + ep.size);
}

static bool is_tidy_castling(const char *field, unsigned rights) {
    uint64_t written;
    uint64_t tidy;
    memcpy(&written, field, 8);
    memcpy(&tidy, FIELDS[rights], 8);
    return (written ^ tidy) << (64 - 8 * FIELDS[rights][7]) == 0;
}

/* The rights of up to four letters, which `size` counts. */
static unsigned read_rights(const char *field, size_t *size) {
    unsigned rights = 0;
    unsigned going = ~0U;
    size_t letters = 0;
    for (int i = 0; i < 4; i++) {
        unsigned right = RIGHTS[(unsigned char)field[i]] & going;
        going = -(unsigned)(right != 0);
        rights |= right;
        letters += right != 0;
    }
    *size = letters;
    return rights;
}

/* Rights that fail in standard chess need the board, to see whether they hold in Chess960, unless
 * the king or every rook has left the back rank. */
static bool is_plainly_stale(const placement *p, unsigned stale) {
    span top = {p->text, (size_t)lowest_square(p->marks.slashes)};
    span bottom = span_between(p->text + highest_square(p->marks.slashes), p->text + p->size);
    return !((stale & (RIGHT_K | RIGHT_Q)) && span_find(bottom, 'K') && span_find(bottom, 'R')) &&
           !((stale & (RIGHT_k | RIGHT_q)) && span_find(top, 'k') && span_find(top, 'r'));
}

/* With two kings on a back rank, neither has a right. */
static bool has_spare_king(const placement *p) {
    const uint64_t ones = 0x0101010101010101;
    size_t top_size = (size_t)lowest_square(p->marks.slashes);
    size_t bottom = (size_t)highest_square(p->marks.slashes) + 1;
    uint64_t ranks[2];
    memcpy(&ranks[WHITE], p->text + bottom, 8);
    memcpy(&ranks[BLACK], p->text, 8);
    ranks[WHITE] = (ranks[WHITE] << (64 - 8 * (p->size - bottom))) ^ ones * 'K';
    ranks[BLACK] = (ranks[BLACK] << (64 - 8 * top_size)) ^ ones * 'k';
    uint64_t spare = 0;
    for (int side = WHITE; side <= BLACK; side++) {
        uint64_t kings = ~(ranks[side] + ones * 0x7F) & ones * 0x80;
        spare |= kings & (kings - 1);
    }
    return spare != 0;
}

/* The rights as a board key has them. */
static const uint16_t RIGHT_FILES[16] = {0,      0x80,   0x01,   0x81,   0x8000, 0x8080,
                                         0x8001, 0x8081, 0x0100, 0x0180, 0x0101, 0x0181,
                                         0x8100, 0x8180, 0x8101, 0x8181};

/* Reads what follows a placement. Unless `key` is NULL, it gets the state of the FEN as it is
 * turned. */
static ALWAYS_INLINE bool key_fields(const placement *scanned, const char *end,
                                     const key_rules *rules, keyed_fen *keyed, board_key *key) {
    placement p = *scanned;
    span text = {p.text, 0};
    const char *castling = text.data + p.size + 3;
    bool white_to_move = castling[-2] == 'w';
    size_t castling_size = 1;
    unsigned claimed = castling[0] == '-' ? 0 : read_rights(castling, &castling_size);
    span ep = {castling + castling_size + 1, 1};
    bool well_formed = (white_to_move | (castling[-2] == 'b')) & (castling[-1] == ' ') &
                       (castling_size != 0) & (ep.data[-1] == ' ');
    if (!well_formed || (claimed && has_spare_king(&p)))
        return false;

    unsigned rights = claimed ? claimed & rights_at_home(&p) : 0;
    keyed->dropped = 0;
    if (rights != claimed) {
        if (!is_plainly_stale(&p, claimed ^ rights))
            return false;
        keyed->dropped = DROPPED_CASTLING;
    }
    const char *fields_end = ep.data + 1;
    if (ep.data[0] != '-') {
        if (square_named(ep.data[0], ep.data[1]) == NO_SQUARE ||
            ep.data[1] != (white_to_move ? '6' : '3'))
            return false;
        fields_end++;
        if (rules->ep == EP_WRITTEN)
            ep.size = 2;
        else if (may_capture(&p, white_to_move))
            return false;
        else
            keyed->dropped |= DROPPED_EP;
    }
    const char *spelling_end = fields_end <= end ? skip_clocks(fields_end, end) : NULL;
    if (!spelling_end)
        return false;
    keyed->spelling = span_between(text.data, spelling_end);
    keyed->rest = span_between(spelling_end, end);
    keyed->placement_size = p.size;
    keyed->room.image = IMAGE_SAME;
    if (key) {
        key->state |= white_to_move || (rules->ignore & IGNORE_TURN) ? 0U : STATE_BLACK_MOVES;
        key->state |= rules->ignore & IGNORE_CASTLING ? 0U : RIGHT_FILES[rights];
        if (ep.size == 2 && !(rules->ignore & IGNORE_EP))
            key->state |= (uint32_t)(square_named(ep.data[0], ep.data[1]) + 1) << STATE_EP_SHIFT;
    }
    if (!(keyed->dropped | rules->ignore | rules->symmetry) &&
        (!claimed || is_tidy_castling(castling, rights))) {
        keyed->key = span_between(text.data, fields_end);
        return true;
    }
    if ((keyed->dropped & DROPPED_EP) || (rules->ignore & IGNORE_EP))
        ep = (span){"- ", 1};
    rights = rules->ignore & IGNORE_CASTLING ? 0 : rights;
    if (!rules->symmetry || (rules->symmetry == SYMMETRY_MOVER && white_to_move)) {
        memcpy(keyed->room.text, p.text, 64);
    } else if (!write_least_image(p.text, p.marks.slashes | bit((int)p.size),
                                  rules->symmetry & ~(rights ? (unsigned)SYMMETRY_MIRROR : 0),
                                  &keyed->room)) {
        return false;
    }
    write_fields(p.size, white_to_move, rights, ep, rules->ignore, keyed);
    return true;
}

static ALWAYS_INLINE bool key_fen(span text, const key_rules *rules, keyed_fen *keyed,
                                  board_key *packed) {
    placement p = {.text = text.data};
    return text.size && (p.size = scan_placement(text.data, &p.marks, packed)) &&
           key_fields(&p, span_end(text), rules, keyed, packed);
}

static bool key_tidy_fen(span text, const key_rules *rules, keyed_fen *keyed, board_key *packed) {
    return packed ? key_fen(text, rules, keyed, packed) : key_fen(text, rules, keyed, NULL);
}
