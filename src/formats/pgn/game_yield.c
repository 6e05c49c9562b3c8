/* From a game's steps to its records. */
#include "formats/pgn/game.h"
#include "formats/reading.h"

static const move *steps_of(const game *g) {
    return BUFFER_ITEMS(move, &g->in->steps);
}

/* The first comment that has at least this many steps before it. */
static const game_comment *comment_from(const buffer *comments, size_t steps_before) {
    const game_comment *low = BUFFER_ITEMS(game_comment, comments);
    for (size_t count = BUFFER_COUNT(game_comment, comments); count;) {
        size_t half = count / 2;
        bool is_early = low[half].steps_before < steps_before;
        low += is_early ? half + 1 : 0;
        count = is_early ? count - half - 1 : half;
    }
    return low;
}

static void read_comments(game *g, const record *of, fields *into) {
    const buffer *comments = &g->in->comments;
    const game_comment *end =
        BUFFER_ITEMS(game_comment, comments) + BUFFER_COUNT(game_comment, comments);
    size_t before = g->line.steps_before;
    const game_comment *each = comment_from(comments, before);
    for (; each < end && each->steps_before == before && !each->is_past_limit; each++)
        comment_read_eval(of, each->text, into);
    if (into->has & (HAS_SCORE | HAS_MATE))
        return;
    bool is_last = g->step == SIZE_MAX;
    for (each = is_last ? each : comment_from(comments, g->step + 1);
         each < end && each->steps_before == (is_last ? before : g->step + 1) &&
         each->is_past_limit == is_last;
         each++)
        comment_read_engine(of, each->text, into);
    if (!of->game.in_side_line)
        score_trail_follow(&g->scores, of, into);
}

static void fill_fields(const record *of, fields *into) {
    game *g = reader_of(of)->game;
    if (g->step != SIZE_MAX && (into->best = steps_of(g)[g->step]) != NULL_MOVE)
        into->has |= HAS_MOVE;
    /* The result says nothing about a side line, which was not played. */
    if (!g->in->boards.size && (into->result = g->whole.result))
        into->has |= HAS_RESULT;
    if (g->in->comments.size)
        read_comments(g, of, into);
}

/* Makes the record that of the current position, with the move of `step`, if any. */
static void identify(game *g, size_t step, step_kind kind) {
    record *read = &g->read;
    /* The first position keeps its spelling, and it alone has a FEN to check or fix. */
    int image = read->played || g->line.ply ? reader_identify_played(g->in, read, &g->line.now)
                                            : record_image(read);
    g->step = step;
    read->game.ply = g->line.ply;
    read->game.kind = kind;
    read->game.in_side_line = g->in->boards.size > 0;
    read->game.has_move = step != SIZE_MAX;
    read->game.next =
        step == SIZE_MAX ? NULL_MOVE : move_for_key(&g->line.now, steps_of(g)[step], image);
    game_result result = step == SIZE_MAX || g->in->boards.size ? RESULT_UNKNOWN : g->whole.result;
    read->game.result = image & IMAGE_FLIP ? result_turned(result) : result;
}

static void leave_first_position(record *read) {
    read->played = true;
    read->dropped = 0;
    read->written = (span){0};
}

static void yield(game *g, size_t step, step_kind kind) {
    identify(g, step, kind);
    if (kind == STEP_RECORD)
        reader_accept(g->in, &g->read);
    else if (reader_wants(g->in, &g->read))
        g->in->sink.accept(g->in->sink.context, &g->read);
    leave_first_position(&g->read);
}

static void rewind_game(game *g) {
    g->line = (line_of_play){.now = g->start, .is_pending = true};
}

static ALWAYS_INLINE void play_step(game *g, size_t step) {
    game_advance(g, steps_of(g)[step]);
    g->line.steps_before = (uint32_t)step + 1;
    g->line.is_pending = true;
}

static void yield_all(game *g) {
    size_t count = BUFFER_COUNT(move, &g->in->steps);
    rewind_game(g);
    for (size_t i = 0; i <= count; i++) {
        unsigned step = i < count ? steps_of(g)[i] : SIDE_LINE_CLOSES;
        if (step == SIDE_LINE_OPENS) {
            if (g->line.is_pending &&
                !g->line.ply) { /* the first position comes first, even without a move */
                yield(g, SIZE_MAX, STEP_RECORD);
                g->line.is_pending = false;
            }
            game_enter_side_line(g);
        } else if (step == SIDE_LINE_CLOSES) {
            if (g->line.is_pending)
                yield(g, SIZE_MAX, STEP_RECORD);
            game_leave_side_line(g);
        } else {
            yield(g, i, g->line.is_pending ? STEP_RECORD : STEP_BRANCH);
            play_step(g, i);
        }
    }
}

/* Goes through the main line, as far as ply `last`, until `visit` returns true. */
static bool any_position(game *g, size_t last, bool (*visit)(reader *in, const record *read)) {
    record first = g->read;
    bool found = false;
    rewind_game(g);
    for (size_t i = 0; i <= last && !found; i++) {
        leave_first_position(&g->read);
        identify(g, i < g->whole.plies ? i : SIZE_MAX, STEP_PASSING);
        found = visit(g->in, &g->read);
        if (i < g->whole.plies)
            play_step(g, i);
    }
    g->read = first;
    return found;
}

static bool hand_over(reader *in, const record *passing) {
    in->sink.accept(in->sink.context, passing);
    return false;
}

static void yield_whole(game *g) {
    reader *in = g->in;
    const where *filter = in->options->filter;
    bool is_wanted =
        !filter || any_position(g, where_is_of_game(filter) ? 0 : g->whole.plies, reader_wants);
    if (in->options->filter && !g->read.played)
        reader_parse(in, &g->read, g->fen_text, &g->fault);
    rewind_game(g);
    identify(g, g->whole.plies ? 0 : SIZE_MAX, STEP_RECORD);
    if (is_wanted)
        in->sink.accept(in->sink.context, &g->read);
    else
        in->sink.set_aside(in->sink.context, &g->read, ASIDE_UNWANTED);
    if (is_wanted && in->options->switches.yields_passings)
        any_position(g, g->whole.plies, hand_over);
}

void game_yield(game *g) {
    reader *in = g->in;
    if (in->steps.failed || in->main_line.failed || in->boards.failed)
        return;

    g->end = g->line.now;
    g->whole.start = &g->start;
    g->whole.end = &g->end;
    g->whole.moves = BUFFER_ITEMS(move, &in->main_line);
    g->whole.steps = steps_of(g);
    g->whole.step_count = BUFFER_COUNT(move, &in->steps);
    g->whole.all_plies = (uint32_t)BUFFER_COUNT(move, &in->main_line);
    g->whole.plies = g->whole.all_plies - (uint32_t)g->plies_beyond;
    g->whole.annotation += g->text.annotation;
    g->whole.is_cut = g->line.moves_past_limit;
    g->read.game.whole = &g->whole;
    reader_report_repairs(in, &g->read);
    if (!g->whole.result && in->options->switches.field_use != USES_NO_FIELDS &&
        !in->options->switches.reads_again && !is_missing_text(g->result_tag))
        record_doubt(&g->read, UNREAD_RESULT, 0, g->result_tag);
    const record_details *of_form = in->cache.details;
    record_details details = *of_form;
    details.fill_fields = fill_fields;
    in->cache.details = &details;
    in->game = g;
    if (in->options->take == TAKE_ALL) {
        yield_all(g);
    } else if (in->options->take == TAKE_END) {
        g->line.steps_before = g->whole.plies;
        yield(g, SIZE_MAX, STEP_RECORD);
    } else if (in->options->take == TAKE_START) {
        rewind_game(g);
        yield(g, g->whole.plies && steps_of(g)[0] != SIDE_LINE_OPENS ? 0 : SIZE_MAX, STEP_RECORD);
    } else {
        yield_whole(g);
    }
    in->cache.details = of_form;
    in->game = NULL;
}
