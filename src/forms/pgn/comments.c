#include "forms/pgn/game.h"

#include <stdlib.h>

/* Smaller scores change their sign by chance. */
#define TELLING_SCORE 100

static span after(span text, const char *mark) {
    const char *found = memmem(text.data, text.size, mark, strlen(mark));
    return found ? span_between(found + strlen(mark), span_end(text)) : span_head(text, 0);
}

/* `M` counts plies in some kinds of comment, and `#` always moves. Returns false for a count that
 * cannot be what the field map says. */
static bool count_mate_in_moves(const record *of, comment_kind kind, fields *into) {
    comment_evidence *found = &of->cache->notes.found_by_boards.comments[kind];
    bool counts_plies = (kind == COMMENT_ENGINE || kind == COMMENT_WHITE_VALUE) !=
                        reader_of(of)->layout->map.comments[kind].counts_otherwise;
    bool is_movers_mate = (into->mate > 0) == (record_board(of)->turn == WHITE);
    bool is_off_parity = into->mate && abs(into->mate) % 2 != is_movers_mate;
    found->mates++;
    found->long_mates += abs(into->mate) > 2;
    found->mates_off_parity += is_off_parity;
    if (counts_plies && into->mate)
        into->mate = (into->mate + (into->mate < 0 ? -1 : 1)) / 2;
    return !counts_plies || !is_off_parity;
}

static comment_kind take_score(const record *of, span score, comment_kind kind, bool says_cp,
                               fields *into) {
    const reader *in = reader_of(of);
    const comment_map *map = &in->layout->map.comments[kind];
    comment_evidence *found = &of->cache->notes.found_by_boards.comments[kind];
    bool has_decimals = text_up_to(score, ".,").size < score.size;
    bool in_pawns =
        in->options->unit ? in->options->unit == UNIT_PAWNS : !says_cp && !map->is_in_centipawns;
    fields read = {0};
    if (!fields_read_score(&read, score, in_pawns)) {
        record_doubt(of, UNREAD_SCORE, 0, span_trim(score));
        return COMMENT_KINDS;
    }
    found->scores++;
    found->decimals += has_decimals;
    found->from_40 += !says_cp && abs(read.score) >= (in_pawns ? 4000 : 40);
    int mover = kind == COMMENT_EVAL ? !record_board(of)->turn : record_board(of)->turn;
    reader_orient(of, &read, mover, (kind >= COMMENT_ENGINE) != map->is_turned ? HAS_SCORE : 0,
                  HAS_SCORE);
    if (map->has_unclear_side || (has_decimals && map->is_in_centipawns)) {
        record_doubt(of, DOUBTFUL_SCORE, map->has_unclear_side ? FOR_SIDE : FOR_DECIMALS,
                     span_trim(score));
        return COMMENT_KINDS;
    }
    if ((read.has & HAS_MATE) && kind != COMMENT_EVAL && span_find(score, 'M') &&
        !count_mate_in_moves(of, kind, &read)) {
        record_doubt(of, UNREAD_SCORE, FOR_PARITY, score);
        return COMMENT_KINDS;
    }
    into->has |= read.has;
    into->score = read.score;
    into->mate = read.mate;
    return kind;
}

comment_kind comment_read_eval(const record *of, span comment, fields *into) {
    span command = text_up_to(after(comment, "[%eval"), "]");
    span value = text_up_to(command, ",/");
    bool has_comma = value.size < command.size && *span_end(value) == ',';
    return span_trim(value).size
               ? take_score(of, value, COMMENT_EVAL, has_comma && !span_find(value, '.'), into)
               : COMMENT_KINDS;
}

static bool is_depth(span text) {
    return text.size > 1 && text.data[0] == '/' && is_digit(text.data[1]);
}

/* Without --unit, only a point or a mate tells a score from a date or a draw. */
static bool is_engines(span score, span rest, unsigned unit) {
    bool is_marked = text_up_to(score, ".,M#").size < score.size;
    if (!fields_read_score(&(fields){0}, score, true) || (!is_marked && !unit))
        return false;
    if (is_depth(rest))
        return is_marked || !span_starts(rest, "/2-1/2");
    /* OpenBench has the depth and the selective depth as the next word. */
    span next = text_take_word(&rest);
    span depth = text_up_to(next, "/");
    if (text_to_count(depth, &(uint64_t){0}) && is_depth(span_from(next, depth.size)))
        return true;
    return unit && (!next.size || next.data[0] == ',' || is_digit(next.data[0]));
}

comment_kind comment_read_engine(const record *of, span comment, fields *into) {
    span white_value = text_up_to(after(comment, "wv="), ", }\r\n");
    if (white_value.size && !span_is(white_value, "?"))
        return take_score(of, white_value, COMMENT_WHITE_VALUE, false, into);
    const read_options *options = reader_of(of)->options;
    comment = span_trim(text_up_to(span_from(comment, 1), "}"));
    while (span_starts(comment, "[%"))
        comment = span_trim(after(comment, "]"));
    bool is_arenas = span_starts(comment, "(");
    comment = is_arenas ? span_trim(after(comment, ")")) : comment;
    span score = text_up_to(comment, "/, \t\r\n");
    span with_comma = text_up_to(comment, "/ \t\r\n");
    if (is_depth(span_from(comment, with_comma.size)) && is_one_of(comment.data[0], "+-") &&
        number_parse(with_comma, &(double){0}))
        score = with_comma;
    return is_engines(score, span_from(comment, score.size), options->unit)
               ? take_score(of, score, is_arenas ? COMMENT_ARENA : COMMENT_ENGINE, false, into)
               : COMMENT_KINDS;
}

void score_trail_follow(score_trail *trail, const record *of, comment_kind kind,
                        const fields *known) {
    comment_evidence *found = &of->cache->notes.found_by_boards.comments[kind];
    int32_t score = fields_number(known, WHITE, record_board(of)->turn);
    if (of->game.ply == trail->next_ply && kind == trail->kind &&
        MIN(abs(score), abs(trail->score)) >= TELLING_SCORE) {
        found->pairs++;
        found->sign_changes += (score < 0) != (trail->score < 0);
    }
    *trail = (score_trail){of->game.ply + 1, kind, score};
}
