/* The AVX-512 kernel for CPUs that can compress bytes. */
#define HAS_VBMI2
#include "kernel/avx512.h"
#include "kernel/x86_codes.h"

const kernel AVX512_VBMI2_KERNEL = {"avx512",        cpu_has_vbmi2, KERNEL_FUNCTIONS, key_text,
                                    write_placement, spread_codes,  gather_codes,     pack_game,
                                    split_row,       json_outline,  unpack_key};
