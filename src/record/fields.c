#include "record/fields.h"

#include "base/text.h"
#include "chess/fen_text.h"

#define SCORE_MAX 1e9

static int take_sign(span *text) {
    size_t dash = dash_size(*text);
    *text = span_from(*text, dash ? dash : span_starts(*text, "+"));
    return dash ? -1 : 1;
}

bool number_parse(span text, double *number) {
    int sign = take_sign(&text);
    if (!text.size || !is_digit(text.data[text.size - 1]))
        return false;
    bool has_comma = span_find(text, ',');
    *number = sign * text_take_number(&text, has_comma ? ',' : '.');
    return !text.size;
}

static int32_t rounded(double number) {
    return (int32_t)MAX(MIN(number + (number < 0 ? -0.5 : 0.5), SCORE_MAX), -SCORE_MAX);
}

void fields_read_mate(fields *to, span text) {
    double number;
    if (!(to->has & (HAS_SCORE | HAS_MATE)) && number_parse(span_trim(text), &number)) {
        to->mate = rounded(number);
        to->has |= HAS_MATE;
    }
}

void fields_read_score(fields *to, span text, bool in_pawns) {
    text = span_trim(text);
    if (to->has & (HAS_SCORE | HAS_MATE))
        return;
    span unsigned_text = text;
    int sign = take_sign(&unsigned_text);
    double number;
    if (unsigned_text.size && is_one_of(unsigned_text.data[0], "#Mm")) {
        fields_read_mate(to, span_from(unsigned_text, 1));
        to->mate *= sign;
    } else if (number_parse(text, &number)) {
        to->score = rounded(in_pawns ? number * 100 : number);
        to->has |= HAS_SCORE;
    }
}

static game_result result_named(span text, result_scale scale) {
    double number;
    game_result result = RESULT_UNKNOWN;
    if (!number_parse(text, &number)) {
        result_parse(text, &result);
        return span_is(text, "white")   ? RESULT_WHITE
               : span_is(text, "black") ? RESULT_BLACK
               : span_is(text, "draw")  ? RESULT_DRAW
                                        : result;
    }
    double halves = scale == RESULTS_0_TO_2                 ? number
                    : scale == RESULTS_SIGNED || number < 0 ? number + 1
                                                            : number * 2;
    return halves == 0 || halves == 1 || halves == 2 ? (game_result)(RESULT_BLACK - (int)halves)
                                                     : RESULT_UNKNOWN;
}

void fields_read_result(fields *to, span text, result_scale scale) {
    if (!(to->has & HAS_RESULT) && (to->result = result_named(span_trim(text), scale)))
        to->has |= HAS_RESULT;
}

void fields_read_move(fields *to, const board *position) {
    span list = to->best_text.size ? to->best_text : to->line_text;
    if (list.size == 4) { /* UCI, mostly */
        int from = square_named(list.data[0], list.data[1]);
        int target = square_named(list.data[2], list.data[3]);
        if (from != NO_SQUARE && target != NO_SQUARE &&
            move_is_legal(position, to->best = move_of(from, target, PAWN))) {
            to->has |= HAS_MOVE;
            return;
        }
        to->best = NULL_MOVE;
    }
    span word = moves_take_word(&list);
    problem found;
    if (word.size && move_parse(position, word, &to->best, &found) && to->best != NULL_MOVE)
        to->has |= HAS_MOVE;
}

void line_parse(const board *position, span text, buffer *moves) {
    board now = *position;
    move next = NULL_MOVE;
    problem found;
    for (span word;
         (word = moves_take_word(&text)).size && move_parse(&now, word, &next, &found);) {
        BUFFER_PUSH(moves, &next);
        move_play(&now, next);
    }
}

void fields_turn_round(fields *turned, unsigned which) {
    if (which & HAS_SCORE) {
        turned->score = -turned->score;
        turned->mate = -turned->mate;
    }
    if (which & HAS_RESULT)
        turned->result = result_turned(turned->result);
}

int32_t fields_number(const fields *of, int side, int mover) {
    if (!(of->has & HAS_MATE))
        return side == WHITE ? of->score : -of->score;
    int winner = of->mate == 0 ? !mover : of->mate > 0 ? WHITE : BLACK;
    int32_t moves = MIN(MAX(of->mate, -of->mate), 1000);
    int32_t plies = 2 * moves - (winner == mover);
    return winner == side ? MATE_SCORE - plies : plies - MATE_SCORE;
}
