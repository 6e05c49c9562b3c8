/* The AVX2 kernel without `pext`, which takes hundreds of cycles on AMD's CPUs before Zen 3. */
#include "kernel/avx2.h"

const kernel AVX2_KERNEL = {"avx2",    cpu_has_avx2,    KERNEL_FUNCTIONS,
                            key_text,  write_placement, .pack_game = pack_game,
                            split_row, json_outline};
