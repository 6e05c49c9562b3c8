#include "formats/pgn/game.h"

#include "base/text.h"

#include <stdlib.h>

/* Smaller scores change their sign by chance, and engines find longer mates only by degrees. */
#define TELLING_SCORE 50
#define TELLING_MATE 6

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

/* `M` counts plies in some kinds of comment, and `#` always moves. */
static void take_score(const record *of, span score, unsigned kind, bool in_pawns, fields *into) {
    if (!fields_read_score(into, score, in_pawns)) {
        record_doubt(of, UNREAD_SCORE, 0, span_trim(score));
        return;
    }
    of->cache->notes.comment_kinds |= kind;
    if ((kind & (COMMENT_ENGINE | COMMENT_WHITE_VALUE)) && span_find(score, 'M'))
        into->mate = (into->mate + (into->mate < 0 ? -1 : 1)) / 2;
}

void comment_read_eval(const record *of, span comment, fields *into) {
    span command = up_to(after(comment, "[%eval"), "]");
    span value = up_to(command, ",/");
    bool has_comma = value.size < command.size && *span_end(value) == ',';
    if (span_trim(value).size && !(into->has & (HAS_SCORE | HAS_MATE)))
        take_score(of, value, COMMENT_EVAL, !has_comma || span_find(value, '.'), into);
}

static bool is_depth(span text) {
    return text.size > 1 && text.data[0] == '/' && is_digit(text.data[1]);
}

/* Without --unit, only a point or a mate tells a score from a date or a draw. */
static bool is_engines(span score, span rest, unsigned unit) {
    bool is_marked = up_to(score, ".,M#").size < score.size;
    if (!fields_read_score(&(fields){0}, score, true) || (!is_marked && !unit))
        return false;
    if (is_depth(rest))
        return is_marked || !span_starts(rest, "/2-1/2");
    /* OpenBench has the depth and the selective depth as the next word. */
    span next = text_take_word(&rest);
    span depth = up_to(next, "/");
    if (text_to_count(depth, &(uint64_t){0}) && is_depth(span_from(next, depth.size)))
        return true;
    return unit && (!next.size || next.data[0] == ',' || is_digit(next.data[0]));
}

void comment_read_engine(const record *of, span comment, fields *into) {
    if (into->has & (HAS_SCORE | HAS_MATE))
        return;
    span white_value = up_to(after(comment, "wv="), ", }\r\n");
    if (white_value.size && !span_is(white_value, "?")) {
        take_score(of, white_value, COMMENT_WHITE_VALUE, true, into);
        return;
    }
    const read_options *options = reader_of(of)->options;
    comment = span_trim(up_to(span_from(comment, 1), "}"));
    while (span_starts(comment, "[%"))
        comment = span_trim(after(comment, "]"));
    bool is_arenas = span_starts(comment, "(");
    comment = is_arenas ? span_trim(after(comment, ")")) : comment;
    span score = up_to(comment, "/, \t\r\n");
    span with_comma = up_to(comment, "/ \t\r\n");
    if (is_depth(span_from(comment, with_comma.size)) && is_one_of(comment.data[0], "+-") &&
        number_parse(with_comma, &(double){0}))
        score = with_comma;
    if (!is_engines(score, span_from(comment, score.size), options->unit))
        return;
    if (options->unit == UNIT_CP && up_to(score, ".,").size < score.size) {
        record_doubt(of, UNREAD_SCORE, FOR_UNIT, score);
        return;
    }
    take_score(of, score, is_arenas ? COMMENT_ARENA : COMMENT_ENGINE, options->unit != UNIT_CP,
               into);
    reader_orient(of, into, HAS_SCORE, HAS_SCORE);
}

void score_trail_follow(score_trail *trail, const record *of, const fields *known) {
    value_notes *notes = &of->cache->notes;
    if (of->cache->is_counted)
        return;
    if (of->game.ply != trail->next_ply)
        *trail = (score_trail){0};
    int32_t now = fields_number(known, WHITE, WHITE);
    int32_t before = fields_number(&trail->last[0], WHITE, WHITE);
    if (MIN(abs(now), abs(before)) >= TELLING_SCORE)
        ++*(2 * abs(now + before) <= MAX(abs(now), abs(before)) ? &notes->of_sides.contradicting
                                                                : &notes->of_sides.agreeing);
    const fields *own_last = &trail->last[1];
    if ((known->has & own_last->has & HAS_MATE) && abs(own_last->mate) <= TELLING_MATE)
        ++*(abs(own_last->mate) - abs(known->mate) == 1 ? &notes->of_mates.agreeing
                                                        : &notes->of_mates.contradicting);
    *trail = (score_trail){of->game.ply + 1, {*known, trail->last[0]}};
}
