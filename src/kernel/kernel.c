#include "kernel/kernel.h"

#include "chess/fen_text.h"

#include <stdlib.h>

static const kernel *const KERNELS[] = {
    &SCALAR_KERNEL,
#if defined(__x86_64__)
    &AVX2_KERNEL,   &AVX2_PEXT_KERNEL, &AVX512_KERNEL, &AVX512_VBMI2_KERNEL,
#elif defined(__aarch64__)
    &NEON_KERNEL,
#endif
    NULL,
};

const kernel *kernel_at(size_t number) {
    return KERNELS[MIN(number, COUNT_OF(KERNELS) - 1)];
}

const kernel *kernel_choose(void) {
    const char *forced = getenv("FENDEX_KERNEL");
    const kernel *chosen = NULL;
    for (size_t i = 0; KERNELS[i]; i++)
        if (KERNELS[i]->is_supported() &&
            (!forced || !*forced || span_is(span_of(forced), KERNELS[i]->name)))
            chosen = KERNELS[i];
    return chosen;
}

bool key_respaced_fen(const kernel *simd, span text, const key_rules *rules, keyed_fen *keyed,
                      board_key *packed) {
    /* Enough for a FEN with long clocks; the rest is only looked at for its first two bytes. */
    enum { COPIED = 112 };
    text = skip_lead(text);
    char copy[COPIED + 16];
    for (size_t i = 0; i < COPIED; i++)
        copy[i] = (char)(text.data[i] == '_' || text.data[i] == '\t' ? ' ' : text.data[i]);
    memset(copy + COPIED, 0, 16);
    if (!simd->key_tidy_fen((span){copy, MIN(text.size, COPIED)}, rules, keyed, packed) ||
        keyed->spelling.size + 2 > COPIED)
        return false;
    if (keyed->key.data == copy)
        keyed->key = span_between(keyed->room.text, span_copy(keyed->room.text, keyed->key));
    keyed->spelling.data = text.data;
    keyed->rest = span_from(text, keyed->spelling.size);
    return true;
}
