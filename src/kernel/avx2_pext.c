/* The AVX2 kernel for CPUs whose `pext` is fast. */
#define HAS_FAST_PEXT
#include "kernel/avx2.h"
#include "kernel/x86_codes.h"

const kernel AVX2_PEXT_KERNEL = {"avx2",          cpu_has_fast_pext, KERNEL_FUNCTIONS, key_text,
                                 write_placement, spread_codes,      gather_codes,     pack_game,
                                 split_row,       json_outline,      unpack_key};
