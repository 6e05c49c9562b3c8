#include "record/fields.h"

#include "base/text.h"
#include "chess/fen_text.h"

static int take_sign(span *text) {
    size_t dash = dash_size(*text);
    *text = span_from(*text, dash ? dash : span_starts(*text, "+"));
    return dash ? -1 : 1;
}

bool number_parse(span text, double *number) {
    int sign = take_sign(&text);
    if (!text.size || !is_digit(text.data[text.size - 1]) || is_letter(text.data[0]))
        return false;
    bool has_comma = span_find(text, ',');
    *number = sign * text_take_number(&text, has_comma ? ',' : '.');
    return !text.size;
}

void fields_set_score(fields *to, double centipawns) {
    to->score = score_rounded(centipawns);
    to->has |= HAS_SCORE;
}

static bool take_prefix(span *text, const char *word) {
    bool has_it = span_is(span_head(*text, strlen(word)), word);
    if (has_it)
        *text = span_trim(span_from(*text, strlen(word)));
    return has_it;
}

bool fields_read_score(fields *to, span text, bool in_pawns) {
    span rest = text = span_trim(text);
    int sign = take_sign(&rest);
    double number;
    if (number_parse(text, &number)) {
        fields_set_score(to, in_pawns ? number * 100 : number);
    } else if (take_prefix(&rest, "mate") || take_prefix(&rest, "M") || take_prefix(&rest, "#")) {
        if (!number_parse(rest, &number))
            return false;
        to->mate = sign * score_rounded(number);
        to->has |= HAS_MATE;
    } else if (take_prefix(&rest, "cp")) {
        if (!number_parse(rest, &number))
            return false;
        fields_set_score(to, sign * number);
    } else if (text_is_any(rest, "inf infinity")) {
        fields_set_score(to, sign * SCORE_MAX);
    } else {
        return false;
    }
    return true;
}

void fields_set_points(fields *to, double points) {
    to->result = points > 0.75 ? RESULT_WHITE : points < 0.25 ? RESULT_BLACK : RESULT_DRAW;
    bool is_fraction = points != result_points(to->result);
    to->fraction = is_fraction ? (uint32_t)(points * WHOLE_POINT + 0.5) : 0;
    to->has = (to->has & ~(unsigned)HAS_FRACTION) | HAS_RESULT | (is_fraction ? HAS_FRACTION : 0);
}

bool fields_read_result(fields *to, span text) {
    game_result result = span_is(text, "white")   ? RESULT_WHITE
                         : span_is(text, "black") ? RESULT_BLACK
                         : span_is(text, "draw")  ? RESULT_DRAW
                                                  : RESULT_UNKNOWN;
    if (!result && (!result_parse(text, &result) || !result))
        return false;
    fields_set_points(to, result_points(result));
    return true;
}

move first_legal_move(const board *position, span list) {
    move first = NULL_MOVE;
    if (list.size == 4) { /* UCI, mostly */
        int from = square_named(list.data[0], list.data[1]);
        int target = square_named(list.data[2], list.data[3]);
        if (from != NO_SQUARE && target != NO_SQUARE &&
            move_is_legal(position, first = move_of(from, target, PAWN)))
            return first;
    }
    span word = moves_take_word(&list);
    problem found;
    return word.size && move_parse(position, word, &first, &found) ? first : NULL_MOVE;
}

span line_parse(const board *position, span text, buffer *moves) {
    board now = *position;
    move next = NULL_MOVE;
    problem found;
    span word;
    while ((word = moves_take_word(&text)).size && move_parse(&now, word, &next, &found)) {
        BUFFER_PUSH(moves, &next);
        move_play(&now, next);
    }
    return word;
}

void fields_turn_round(fields *turned, unsigned which) {
    if (which & HAS_SCORE) {
        turned->score = -turned->score;
        turned->mate = -turned->mate;
    }
    if (which & HAS_RESULT)
        turned->result = result_turned(turned->result);
    if ((which & HAS_RESULT) && (turned->has & HAS_FRACTION))
        turned->fraction = WHOLE_POINT - turned->fraction;
}

int32_t fields_number(const fields *of, int side, int mover) {
    if (!(of->has & HAS_MATE))
        return side == WHITE ? of->score : -of->score;
    int winner = of->mate == 0 ? !mover : of->mate > 0 ? WHITE : BLACK;
    int32_t moves = MIN(MAX(of->mate, -of->mate), 1000);
    int32_t plies = 2 * moves - (winner == mover);
    return winner == side ? MATE_SCORE - plies : plies - MATE_SCORE;
}
