/* Two puzzles that are nearly equal, in each format. */
#pragma once

#include "report/group.h"

typedef struct {
    place_list record; /* at its only place */
    uint64_t count;    /* of the records with its position and solution */
    bitboard squares;  /* on which its own board differs from the other's */
} near_puzzle;

typedef struct {
    near_puzzle puzzles[2];
    bitboard squares; /* the same, on the first puzzle's key */
    int image;        /* that takes the one's board to where it faces as the other's */
} near_pair;

void pair_print(printer *to, report_format format, const near_pair *pair,
                const report_style *style);
