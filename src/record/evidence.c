#include "record/evidence.h"

#include "chess/rights.h"

#include <math.h>
#include <stdlib.h>

/* Decimals are pawns by habit, and fewer records can bear that out than overrule it. */
#define FEW_RECORDS 10

void evidence_add(evidence *to, const evidence *more) {
    uint64_t sums[sizeof *to / sizeof(uint64_t)];
    uint64_t added[COUNT_OF(sums)];
    memcpy(sums, to, sizeof sums);
    memcpy(added, more, sizeof added);
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        sums[i] += added[i];
    memcpy(to, sums, sizeof sums);
}

int material_of(const board *position) {
    static const int VALUES[KING] = {1, 3, 3, 5, 9};
    int sum = 0;
    for (int kind = PAWN; kind < KING; kind++)
        sum += VALUES[kind] * (count_squares(pieces(position, WHITE, kind)) -
                               count_squares(pieces(position, BLACK, kind)));
    return sum;
}

static double share(uint64_t part, uint64_t all) {
    return all ? (double)part / (double)all : 0.5;
}

/* ---- Whose values ---- */

void note_side(side_evidence *to, int sign, int material, int turn) {
    if (!sign || abs(material) < TELLING_MATERIAL)
        return;
    bool is_ahead = (material > 0) == (turn == WHITE);
    to->records[turn][is_ahead]++;
    to->following[turn][is_ahead] += (sign > 0) == (material > 0);
}

/* In mid-exchange the mover is behind whoever stands better, which makes the same pattern in a set
 * that favours Black. So the records in which the mover is ahead must show it too. */
static bool holds_outside_exchanges(const side_evidence *found) {
    uint64_t records = found->records[WHITE][1] + found->records[BLACK][1];
    uint64_t showing =
        found->following[WHITE][1] + found->records[BLACK][1] - found->following[BLACK][1];
    return records >= 5 && 2 * showing > records;
}

verdict judge_side(const side_evidence *found) {
    uint64_t whites = side_records(found, WHITE);
    uint64_t blacks = side_records(found, BLACK);
    if (whites + blacks < TELLING_RECORDS || !whites || !blacks)
        return TOO_LITTLE;
    double white = share(side_following(found, WHITE), whites);
    double black = share(side_following(found, BLACK), blacks);
    double all =
        share(side_following(found, WHITE) + side_following(found, BLACK), whites + blacks);
    double variance = all * (1 - all) * (1 / (double)whites + 1 / (double)blacks);
    bool are_apart = (white - black) * (white - black) >= 4 * 4 * variance;
    return white > 0.65 && black < 0.35 && are_apart && holds_outside_exchanges(found) ? OVERRULED
                                                                                       : BORNE_OUT;
}

verdict judge_comment_side(const comment_evidence *found) {
    double changing = share(found->sign_changes, found->pairs);
    return found->pairs < TELLING_RECORDS ? TOO_LITTLE
           : changing > 0.7               ? OVERRULED
           : changing >= 0.3              ? UNCLEAR
                                          : BORNE_OUT;
}

verdict judge_plies(const comment_evidence *found) {
    return 4 * found->mates_off_parity > found->mates                           ? OVERRULED
           : found->mates >= 6 && found->long_mates && !found->mates_off_parity ? BORNE_OUT
                                                                                : TOO_LITTLE;
}

/* ---- Results of 2, 1 and 0 ---- */

void note_order(order_evidence *to, game_result result, int material) {
    size_t outcome = result - RESULT_WHITE;
    to->telling += abs(material) >= TELLING_MATERIAL;
    to->records[outcome]++;
    to->runs[outcome] += to->last_result != result;
    to->last_result = result;
    to->sums[outcome] += (uint64_t)(int64_t)material;
    to->squares[outcome] += (uint64_t)(material * material);
}

/* By more than a pawn, and by more than chance would give. */
static bool is_out_of_order(const order_evidence *found, size_t better, size_t worse) {
    double means[2];
    double variance = 0;
    for (size_t i = 0; i < 2; i++) {
        size_t outcome = i ? worse : better;
        double count = (double)found->records[outcome];
        double runs = (double)found->runs[outcome];
        if (runs < 5)
            return false;
        means[i] = (double)(int64_t)found->sums[outcome] / count;
        variance += ((double)found->squares[outcome] / count - means[i] * means[i]) / runs;
    }
    double excess = means[1] - means[0];
    return excess > 1 && excess * excess > 3 * 3 * variance;
}

verdict judge_order(const order_evidence *found) {
    return found->telling < TELLING_RECORDS ? TOO_LITTLE
           : is_out_of_order(found, 0, 1) || is_out_of_order(found, 1, 2) ||
                   is_out_of_order(found, 0, 2)
               ? UNCLEAR
               : BORNE_OUT;
}

/* ---- The unit ---- */

void note_number(unit_evidence *to, double number, bool is_decimal, int material, int turn) {
    double size = fabs(number);
    bool is_telling = abs(material) >= TELLING_MATERIAL;
    to->telling += is_telling;
    if (size == 0)
        return;
    to->numbers++;
    to->decimals += is_decimal;
    to->fractions += number != (double)(int32_t)number;
    to->negative += number < 0;
    to->past_1 += size > 1;
    to->below_8 += size < 8;
    to->from_40 += size >= 40;
    to->from_100 += size >= 100;
    if (!is_telling) {
        to->level++;
        to->level_below_3 += size < 3;
        to->level_from_12 += size >= 12 && size < 100;
        return;
    }
    to->ratio_to_20 += size <= 20 * abs(material);
    to->ratio_from_40 += size >= 40 * abs(material);
    to->quarters[size < 0.75 ? (size_t)(4 * size) : 3]++;
    note_side(&to->signs, number < 0 ? -1 : 1, material, turn);
}

/* For whichever side. The small centipawns of a balanced book do not. */
static bool follows_material(const side_evidence *signs) {
    uint64_t most = 0;
    for (int turn = WHITE; turn <= BLACK; turn++)
        most += MAX(side_following(signs, turn),
                    side_records(signs, turn) - side_following(signs, turn));
    return share(most, side_records(signs, WHITE) + side_records(signs, BLACK)) > 0.75;
}

/* Drawn games stay within a pawn too, but nearer to 0 than a chance of winning does. */
static bool are_like_chances(const unit_evidence *found) {
    const uint64_t *quarters = found->quarters;
    return !found->past_1 && (found->negative ? 2 * (quarters[2] + quarters[3]) > found->telling
                                              : quarters[0] && quarters[3]);
}

static bool are_most(uint64_t part, uint64_t all, uint64_t enough) {
    return all >= enough && 2 * part > all;
}

unit_verdict judge_unit(const unit_evidence *found) {
    uint64_t telling = found->numbers - found->level;
    if (!found->fractions && found->from_40)
        return ARE_CENTIPAWNS;
    if (!found->decimals)
        return telling >= TELLING_RECORDS && follows_material(&found->signs) ? UNIT_UNCLEAR
                                                                             : UNIT_UNTOLD;
    if (found->telling >= TELLING_RECORDS && are_like_chances(found))
        return MAY_BE_CHANCES;
    /* Level positions tell where the ratio cannot: an engine may score a lead as next to nothing,
     * and a won ending as hundreds of pawns. */
    bool has_small_level = are_most(found->level_below_3, found->level, FEW_RECORDS);
    if (telling >= TELLING_RECORDS && 4 * found->ratio_from_40 >= 3 * telling)
        return has_small_level ? UNIT_UNCLEAR : ARE_CENTIPAWNS;
    if (are_most(found->level_from_12, found->level, TELLING_RECORDS))
        return ARE_CENTIPAWNS;
    if (has_small_level || are_most(found->ratio_to_20, telling, FEW_RECORDS) ||
        are_most(found->below_8, found->numbers, FEW_RECORDS))
        return ARE_PAWNS;
    return telling >= TELLING_RECORDS ? UNIT_UNCLEAR : UNIT_UNTOLD;
}

/* ---- Chess960 ---- */

static bool has_start_array(const board *position, int side) {
    static const int COUNTS[] = {[KNIGHT] = 2, [BISHOP] = 2, [ROOK] = 2, [QUEEN] = 1, [KING] = 1};
    bitboard rank = rank_squares(back_rank(side));
    for (int kind = KNIGHT; kind <= KING; kind++)
        if (count_squares(pieces(position, side, kind) & rank) != COUNTS[kind])
            return false;
    return true;
}

void note_rights(rights_evidence *to, const fen *parsed) {
    const board *position = &parsed->position;
    bool is_stripped;
    if (!(parsed->claim.wings | parsed->claim.files))
        return;
    to->with_right++;
    castling_resolve(position, parsed->claim, false, &is_stripped);
    if (!is_stripped)
        return;
    to->stripped++;
    castling_resolve(position, parsed->claim, true, &is_stripped);
    to->kept += !is_stripped;
    to->arrays +=
        !is_stripped && has_start_array(position, WHITE) && has_start_array(position, BLACK);
}

verdict judge_standard(const rights_evidence *found) {
    bool do_count = (found->stripped >= 3 && 2 * found->stripped >= found->with_right) ||
                    (found->stripped && found->arrays == found->stripped);
    double keeping = share(found->kept, found->stripped);
    return !do_count        ? TOO_LITTLE
           : keeping >= 0.9 ? OVERRULED
           : keeping >= 0.5 ? UNCLEAR
                            : BORNE_OUT;
}
