/* chess/ knows the rules, and nothing of files or threads. Its centre is the board: a position
 * as bitboards and letters, where square 0 is a1 and square 63 is h8.
 *
 * The placement is a FEN's first field. The key is a FEN without its clocks, in the one spelling
 * that all of a position's duplicates share (key.h); the key options say what that leaves out
 * (rules.h). A board key is the same in a few bytes (board_key.h). A spelling is a FEN as a user
 * wrote it, and a problem is what is wrong with one (problem.h). */
#pragma once

#include "base/span.h"

typedef uint64_t bitboard;

enum { WHITE, BLACK };
enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_KIND };
enum { FILE_A = 0, FILE_C = 2, FILE_D = 3, FILE_E = 4, FILE_F = 5, FILE_G = 6, FILE_H = 7 };

#define NO_SQUARE (-1)
#define PLACEMENT_MAX 71

/* Compiles a function a second time, for CPUs that count and shift bits in one step. The loader
 * picks one, before a sanitizer has started. Only for static functions, since GCC exports any
 * other. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 &&                                 \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define CLONED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define CLONED
#endif

/* A symmetry, as the bits that it toggles in a square's number. */
enum { IMAGE_SAME = 0, IMAGE_MIRROR = 7, IMAGE_FLIP = 56 };

typedef struct {
    bitboard sides[2];
    bitboard kinds[6];
    bitboard castling; /* the rooks that hold a right */
    char letters[64];  /* 0 on an empty square */
    int turn;
    int ep; /* as written, or after any double step */
    uint32_t halfmove;
    uint32_t fullmove;
} board;

static inline bitboard bit(int square) {
    return (bitboard)1 << square;
}

static inline int file_of(int square) {
    return square & 7;
}

static inline int rank_of(int square) {
    return square >> 3;
}

static inline int square_at(int file, int rank) {
    return rank * 8 + file;
}

static inline bitboard rank_squares(int rank) {
    return (bitboard)0xFF << (8 * rank);
}

static inline bitboard file_squares(int file) {
    return (bitboard)0x0101010101010101 << file;
}

static inline int back_rank(int side) {
    return side == WHITE ? 0 : 7;
}

/* The step that takes a pawn one rank on. */
static inline int forward(int side) {
    return side == WHITE ? 8 : -8;
}

static inline int lowest_square(bitboard squares) {
    return __builtin_ctzll(squares);
}

static inline int highest_square(bitboard squares) {
    return 63 - __builtin_clzll(squares);
}

static inline int count_squares(bitboard squares) {
#if defined(__x86_64__) && !defined(__POPCNT__) /* where the builtin is a slow call */
    squares -= squares >> 1 & 0x5555555555555555;
    squares = (squares & 0x3333333333333333) + (squares >> 2 & 0x3333333333333333);
    return (int)(((squares + (squares >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
#else
    return __builtin_popcountll(squares);
#endif
}

static inline bool is_single(bitboard squares) {
    return squares && !(squares & (squares - 1));
}

static inline int take_square(bitboard *squares) {
    int square = lowest_square(*squares);
    *squares &= *squares - 1;
    return square;
}

static inline bitboard occupied(const board *position) {
    return position->sides[WHITE] | position->sides[BLACK];
}

static inline bitboard pieces(const board *position, int side, int kind) {
    return position->sides[side] & position->kinds[kind];
}

/* Four bits for each square: one more than its piece's kind, and whether that is Black's. */
static inline void board_planes(const board *position, bitboard planes[4]) {
    const bitboard *kinds = position->kinds;
    planes[0] = kinds[PAWN] | kinds[BISHOP] | kinds[QUEEN];
    planes[1] = kinds[KNIGHT] | kinds[BISHOP] | kinds[KING];
    planes[2] = kinds[ROOK] | kinds[QUEEN] | kinds[KING];
    planes[3] = position->sides[BLACK];
}

static const unsigned char KIND_PLUS_ONE[256] = {
    ['P'] = 1, ['N'] = 2, ['B'] = 3, ['R'] = 4, ['Q'] = 5, ['K'] = 6,
    ['p'] = 1, ['n'] = 2, ['b'] = 3, ['r'] = 4, ['q'] = 5, ['k'] = 6};

static inline int kind_of(char letter) {
    int number = KIND_PLUS_ONE[(unsigned char)letter];
    return number ? number - 1 : NO_KIND;
}

static inline int side_of(char letter) {
    return letter >= 'a' ? BLACK : WHITE;
}

static inline char letter_of(int side, int kind) {
    return "PNBRQKpnbrqk"[side * 6 + kind];
}

static inline const char *side_name(int side) {
    return side == WHITE ? "White" : "Black";
}

/* `letter` must be a piece's. */
static inline void board_toggle(board *position, int square, char letter) {
    position->sides[side_of(letter)] ^= bit(square);
    position->kinds[KIND_PLUS_ONE[(unsigned char)letter] - (letter != 0)] ^= bit(square);
}

static inline void board_put(board *position, int square, char letter) {
    position->letters[square] = letter;
    board_toggle(position, square, letter);
}

static inline char board_lift(board *position, int square) {
    char letter = position->letters[square];
    position->letters[square] = 0;
    board_toggle(position, square, letter);
    return letter;
}

static inline char *square_write(char *to, int square) {
    *to++ = (char)('a' + file_of(square));
    *to++ = (char)('1' + rank_of(square));
    return to;
}

/* The square named by two characters, or NO_SQUARE. */
static inline int square_named(char file, char rank) {
    bool valid = file >= 'a' && file <= 'h' && rank >= '1' && rank <= '8';
    return valid ? square_at(file - 'a', rank - '1') : NO_SQUARE;
}

typedef struct {
    uint64_t bytes;
    uint64_t size;
} rank_text;

/* The ranks of the placement that was written last. A move changes at most two of them. */
typedef struct {
    uint64_t letters[8];
    rank_text texts[8]; /* of size 0 until first written */
} placement_cache;

/* As board_write_placement(). */
char *board_write_placement_cached(char *to, const board *position, placement_cache *cache);

board board_start(void);
board board_image(const board *position, int image);

/* Needs room for PLACEMENT_MAX + 2 bytes; returns the end. */
char *board_write_placement(char *to, const board *position);
