/* What `compare` has found, in each format. */
#pragma once

#include "report/group.h"

#define FINDINGS_CSV_HEADER                                                                        \
    "kind,key,start,moves,move,eco,name,source,line,game,ply,known,games,white,draws,black,"       \
    "others\n"

typedef enum { FINDING_NEW, FINDING_GAP, FINDING_CONFLICT } finding_kind;

typedef struct {
    fendex_move played;
    fendex_place place;
} other_move;

typedef struct {
    finding_kind kind;
    fendex_move played; /* only a gap's has more than its SAN */
    const fendex_move *known;
    size_t known_count;
    const other_move *others;
    size_t other_count;
    const board *start;
    const board *position;
    span moves; /* from the one to the other */
    span key;
    span eco;
    span name;
    fendex_place place;
} finding;

/* A move's games and their results, each after a comma. */
void json_result_members(printer *to, const fendex_move *played);

/* "12. " or "12... ". */
void print_move_number(printer *to, const board *position);
void print_finding(printer *to, const finding *what, report_format format);
