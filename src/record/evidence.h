/* What the boards say about how a source is to be read. Scores and results follow the material, so
 * they show whose they are and in which unit. A record is telling if one side is two pawns or more
 * ahead. The tallies only add up, so the same verdicts serve for the start of a source, which
 * settles its field map, and for all of it, which may show that field map to be wrong. */
#pragma once

#include "chess/fen.h"
#include "chess/signs.h"

#define TELLING_MATERIAL 2
#define TELLING_RECORDS 30

/* How often a value's sign follows the material: by the side to move, and by whether that is ahead.
 */
typedef struct {
    uint64_t records[2][2];
    uint64_t following[2][2];
} side_evidence;

/* Of the scores as they are written. But for `telling`, the counts leave out 0, which engines give
 * any draw, and which is the same in each unit. */
typedef struct {
    uint64_t numbers;
    uint64_t decimals;
    uint64_t fractions; /* 35.0 is a decimal, and no fraction */
    uint64_t negative;
    uint64_t past_1;
    uint64_t below_8;
    uint64_t from_40;
    uint64_t from_100;
    uint64_t level; /* records that are not telling */
    uint64_t level_below_3;
    uint64_t level_from_12; /* and below 100, where mates in pawns begin */
    uint64_t telling;
    uint64_t ratio_to_20; /* of score to material */
    uint64_t ratio_from_40;
    uint64_t quarters[4]; /* of the range from 0 to 1, which their sizes lie in */
    side_evidence signs;
} unit_evidence;

/* The material of White's wins, draws and losses. Sums below 0 wrap around. */
typedef struct {
    uint64_t telling;
    uint64_t records[3];
    uint64_t runs[3]; /* of equal results; the positions of one game say much the same */
    uint64_t last_result;
    uint64_t sums[3];
    uint64_t squares[3];
} order_evidence;

typedef enum {
    COMMENT_EVAL,
    COMMENT_WHITE_VALUE,
    COMMENT_ENGINE,
    COMMENT_ARENA,
    COMMENT_KINDS
} comment_kind;

typedef struct {
    uint64_t scores;
    uint64_t pairs; /* of neighbouring plies that both have a pawn or more */
    uint64_t sign_changes;
    uint64_t decimals;
    uint64_t from_40;
    uint64_t mates;
    uint64_t long_mates;
    uint64_t
        mates_off_parity; /* counted in plies, the mover's own mate is odd, and the other even */
} comment_evidence;

typedef struct {
    uint64_t with_right;
    uint64_t stripped; /* of a right, by the standard rules */
    uint64_t kept;     /* of those, the ones that keep all their rights in Chess960 */
    uint64_t arrays;   /* and of those, the ones with a whole start array */
} rights_evidence;

typedef struct {
    side_evidence scores;
    side_evidence results;
    unit_evidence unit;
    order_evidence order;
    comment_evidence comments[COMMENT_KINDS];
    rights_evidence rights;
} evidence;

void evidence_add(evidence *to, const evidence *more);

/* White's less Black's, at 1, 3, 3, 5 and 9. */
int material_of(const board *position);

/* `sign` is White's. */
void note_side(side_evidence *to, int sign, int material, int turn);
void note_number(unit_evidence *to, double number, bool is_decimal, int material, int turn);
void note_order(order_evidence *to, game_result result, int material);
void note_rights(rights_evidence *to, const fen *parsed);

static inline uint64_t side_records(const side_evidence *of, int turn) {
    return of->records[turn][0] + of->records[turn][1];
}

static inline uint64_t side_following(const side_evidence *of, int turn) {
    return of->following[turn][0] + of->following[turn][1];
}

/* Of the way in which the values were read. */
typedef enum { TOO_LITTLE, BORNE_OUT, OVERRULED, UNCLEAR } verdict;

verdict judge_side(const side_evidence *found);
verdict judge_order(const order_evidence *found);
verdict judge_comment_side(const comment_evidence *found);
/* These two are of counting mates in plies, and of the standard rules. */
verdict judge_plies(const comment_evidence *found);
verdict judge_standard(const rights_evidence *found);

typedef enum { UNIT_UNTOLD, ARE_CENTIPAWNS, ARE_PAWNS, UNIT_UNCLEAR, MAY_BE_CHANCES } unit_verdict;

unit_verdict judge_unit(const unit_evidence *found);
