/* A board's placement as text: one shuffle for each rank, chosen by the squares that are empty. */
#pragma once

#include "chess/board.h"
#include "kernel/x86.h"

#include <immintrin.h>

static char *write_placement(char *to, const board *position, placement_cache *cache) {
    (void)cache;
    bitboard present = occupied(position);
#pragma GCC unroll 8
    for (int rank = 7; rank >= 0; rank--) {
        const rank_recipe *recipe = &rank_recipes[present >> 8 * rank & 0xFF];
        __m128i letters = _mm_loadl_epi64((const void *)&position->letters[square_at(0, rank)]);
        __m128i text =
            _mm_or_si128(_mm_shuffle_epi8(letters, _mm_loadl_epi64((const void *)recipe->files)),
                         _mm_loadl_epi64((const void *)recipe->digits));
        _mm_storel_epi64((void *)to, text);
        to += recipe->size;
        *to++ = '/';
    }
    return to - 1;
}
