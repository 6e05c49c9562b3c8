/* A kernel is the set of byte-level inner loops for one instruction set. One is chosen when a
 * job starts. Each gives the same answers as the scalar one, and may read BUFFER_SLACK bytes
 * past the end of its text.
 *
 * A FEN or a line is tidy if it is written in the usual way, so that a kernel can take it
 * without the plain parser of chess/fen.h. A kernel never words an error: it only declines what
 * is not tidy. It puts tidy lines into a batch (batch.h). */
#pragma once

#include "kernel/batch.h"
#include "kernel/keyer.h"
#include "kernel/packed_game.h"

typedef struct {
    const char *name;
    bool (*is_supported)(void);

    /* As key_plainly(). False for anything unusual, which that must then decide. `packed`, unless
     * NULL, gets the key of the position as it stands, in no other image. */
    bool (*key_tidy_fen)(span text, const key_rules *rules, keyed_fen *keyed, board_key *packed);

    /* The FEN that key_tidy_fen() took, as key_plainly() would have parsed it. `packed` may be
     * NULL, except after key_respaced_fen(). */
    void (*parse_tidy_fen)(const keyed_fen *keyed, const board_key *packed, fen *parsed);

    /* True only where find_errors() would find none. It is true for nearly all such boards. */
    bool (*is_plainly_valid)(const board *position);

    /* The first LF or CR, or `end`. */
    const char *(*find_line_end)(const char *text, const char *end);

    /* CRLF counts once. */
    size_t (*count_line_ends)(const char *text, const char *end);

    /* Takes up to `most` tidy lines off `text`, and adds them to the batch. Returns how many. */
    size_t (*key_lines)(span *text, const key_rules *rules, record_batch *into, size_t most);
    /* The same for the first of these rows. */
    size_t (*key_rows)(const tidy_row *rows, size_t count, const key_rules *rules,
                       record_batch *into);
    /* As board_key_from_text(). */
    bool (*key_from_text)(span text, board_key *key);
    /* The key that key_make() would write. Of the symmetries it knows only SYMMETRY_MOVER. */
    void (*key_from_board)(const board *position, const key_rules *rules, board_key *key);
    /* As board_key_text(). */
    span (*key_text)(const board_key *key, char room[KEY_ROOM]);

    /* As board_write_placement_cached(). A kernel may have no use for the cache. */
    char *(*write_placement)(char *to, const board *position, placement_cache *cache);

    /* Training sets list a code of four bits for each of at most 32 occupied squares. A plane has
     * one bit of every code. These are NULL where a loop over the pieces is as fast. */
    void (*spread_codes)(bitboard squares, const char list[16], const char letters[16],
                         char by_square[64], bitboard planes[4]);
    void (*gather_codes)(bitboard squares, const bitboard planes[4], char list[16]);

    /* Packs the game that `text` starts with, and adds to `details`. False unless it is tidy. NULL
     * in the scalar kernel, which leaves all games to the plain lexer. */
    bool (*pack_game)(span text, uint64_t max_ply, packed_game *game, buffer *details);

    /* Finds the cells of the line that `text` starts with, and its end. Returns their number, or 0
     * unless each is tidy: with at most a space on either side, without a guard, and if it is
     * quoted, without separators and quotes inside. NULL in the scalar kernel. */
    size_t (*split_row)(span text, char separator, csv_cell cells[TIDY_CELLS_MAX],
                        const char **line_end);

    /* A hash of a line without the contents of its strings and the values of its numbers, so that
     * one which is valid JSON vouches for all with the same. 0 for a line with an escape. NULL in
     * the scalar kernel. */
    uint64_t (*json_outline)(span line);

    /* Sets the bitboards of a board's pieces, and nothing else. NULL where `pdep` is slow. */
    void (*unpack_key)(const board_key *key, board *position);
} kernel;

extern const kernel SCALAR_KERNEL, AVX2_KERNEL, AVX2_PEXT_KERNEL, AVX512_KERNEL,
    AVX512_VBMI2_KERNEL, NEON_KERNEL;

/* As key_tidy_fen(), for a FEN that is tidy but for its lead and for tabs or `_` as gaps. */
bool key_respaced_fen(const kernel *simd, span text, const key_rules *rules, keyed_fen *keyed,
                      board_key *packed);

/* The kernels built in, slowest first; NULL past the last. */
const kernel *kernel_at(size_t number);

/* The best of those that FENDEX_KERNEL names, else of all. NULL if this CPU cannot run the named
 * one. */
const kernel *kernel_choose(void);
