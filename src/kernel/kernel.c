#include "kernel/kernel.h"

#include <stdlib.h>

static const kernel *const KERNELS[] = {
    &SCALAR_KERNEL,
#if defined(__x86_64__)
    &AVX2_KERNEL,
    &AVX512_KERNEL,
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
