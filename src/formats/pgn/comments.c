#include "formats/pgn/comments.h"

#include "base/text.h"

static span after(span text, const char *mark) {
    const char *found = memmem(text.data, text.size, mark, strlen(mark));
    return found ? span_between(found + strlen(mark), span_end(text)) : span_head(text, 0);
}

static span up_to(span text, const char *ends) {
    size_t size = 0;
    while (size < text.size && !is_one_of(text.data[size], ends))
        size++;
    return span_head(text, size);
}

void comment_read_eval(span comment, fields *into) {
    span command = up_to(after(comment, "[%eval"), "]");
    span value = up_to(command, ",");
    fields_read_score(into, value, value.size == command.size || span_find(value, '.'));
}

/* With a sign or a point, so that a date or a draw is none. */
static bool is_score_and_depth(span word, span score) {
    return score.size && score.size + 1 < word.size && is_digit(word.data[score.size + 1]) &&
           (span_find(score, '.') || span_find(score, 'M') || span_find(score, '#'));
}

void comment_read_engine(span comment, int mover, fields *into) {
    fields_read_score(into, up_to(after(comment, "wv="), ", }\r\n"), true);
    if (into->has & (HAS_SCORE | HAS_MATE))
        return;
    comment = span_from(comment, 1);
    span word = text_take_word(&comment);
    /* The move that it expected, or a line, may stand first. */
    if (span_starts(word, "(")) {
        comment = after(span_between(word.data, span_end(comment)), ")");
        word = text_take_word(&comment);
    }
    span score = up_to(word, "/");
    if (is_score_and_depth(word, score))
        fields_read_score(into, score, true);
    if (mover == BLACK)
        fields_turn_round(into, HAS_SCORE);
}
