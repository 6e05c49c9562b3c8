/* It needs only AVX-512 F and BW, so that it runs on every AVX-512 server. */
#include "kernel/avx512.h"
#include "kernel/x86_codes.h"

const kernel AVX512_KERNEL = {"avx512",        cpu_has_avx512, KERNEL_FUNCTIONS, key_text,
                              write_placement, spread_codes,   gather_codes,     pack_game,
                              split_row,       json_outline,   unpack_key};
