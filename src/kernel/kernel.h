/* The byte-level inner loops, once for each instruction set. Each may read BUFFER_SLACK bytes past
 * the end of its text, and gives the same answers as the scalar one. */
#pragma once

#include "base/span.h"

/* Bit i of each mask speaks of byte i. */
typedef struct {
    uint64_t slashes;
    uint64_t on_e_file; /* the pieces that stand there; other bytes' bits mean nothing */
} placement_marks;

typedef struct {
    const char *name;
    bool (*is_supported)(void);

    /* The size of the placement at `text` if it is valid, has no adjacent digits, and a space
     * follows it within 64 bytes. Else 0. */
    size_t (*scan_placement)(const char *text, placement_marks *marks);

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
