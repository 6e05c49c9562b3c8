/* The byte-level inner loops, once for each instruction set. Each may read BUFFER_SLACK bytes past
 * the end of its text, and gives the same answers as the scalar one. */
#pragma once

#include "kernel/keyer.h"

typedef struct {
    const char *name;
    bool (*is_supported)(void);

    /* As key_plainly(). False for anything unusual, which that must then decide. */
    bool (*key_tidy_fen)(span text, const key_rules *rules, keyed_fen *keyed);

    /* The first LF or CR, or `end`. */
    const char *(*find_line_end)(const char *text, const char *end);

    /* CRLF counts once. */
    size_t (*count_line_ends)(const char *text, const char *end);
} kernel;

extern const kernel SCALAR_KERNEL, AVX2_KERNEL, AVX512_KERNEL, NEON_KERNEL;

/* The kernels built in, slowest first; NULL past the last. */
const kernel *kernel_at(size_t number);

/* The one that FENDEX_KERNEL names, else the best. NULL if this CPU cannot run the named one. */
const kernel *kernel_choose(void);
