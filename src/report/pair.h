/* Two puzzles that are nearly equal, in each format. */
#pragma once

#include "report/group.h"

typedef struct {
    span key;
    span fen;
    fendex_place place;
    span notes;
} near_puzzle;

typedef struct {
    near_puzzle puzzles[2];
    bitboard squares; /* on which their keys differ */
} near_pair;

void pair_print(printer *to, report_format format, const near_pair *pair, const report_style *style,
                const key_rules *rules);
