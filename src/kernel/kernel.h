/* The byte-level inner loops, once for each instruction set. Each may read BUFFER_SLACK bytes past
 * the end of its text, and gives the same answers as the scalar one. */
#pragma once

#include "chess/packed_key.h"
#include "kernel/keyer.h"

typedef struct {
    const char *name;
    bool (*is_supported)(void);

    /* As key_plainly(). False for anything unusual, which that must then decide. */
    bool (*key_tidy_fen)(span text, const key_rules *rules, keyed_fen *keyed);

    /* The FEN that key_tidy_fen() took, as key_plainly() would have parsed it. */
    void (*parse_tidy_fen)(const keyed_fen *keyed, fen *parsed);

    /* True only where find_errors() would find none. It is true for nearly all such boards. */
    bool (*is_plainly_valid)(const board *position);

    /* The first LF or CR, or `end`. */
    const char *(*find_line_end)(const char *text, const char *end);

    /* CRLF counts once. */
    size_t (*count_line_ends)(const char *text, const char *end);

    /* As key_pack() and key_unpack(), but they may read 64 bytes from the start of their input. */
    span (*pack_key)(span key, char room[PACKED_KEY_ROOM]);
    span (*unpack_key)(span packed, char room[KEY_ROOM]);

    /* As board_write_placement_cached(). A kernel may have no use for the cache. */
    char *(*write_placement)(char *to, const board *position, placement_cache *cache);
} kernel;

extern const kernel SCALAR_KERNEL, AVX2_KERNEL, AVX512_KERNEL, NEON_KERNEL;

/* As key_tidy_fen(), for a FEN that is tidy but for its lead and for tabs or `_` as gaps. */
bool key_respaced_fen(const kernel *simd, span text, const key_rules *rules, keyed_fen *keyed);

/* The kernels built in, slowest first; NULL past the last. */
const kernel *kernel_at(size_t number);

/* The one that FENDEX_KERNEL names, else the best. NULL if this CPU cannot run the named one. */
const kernel *kernel_choose(void);
