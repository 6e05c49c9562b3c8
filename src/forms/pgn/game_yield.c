/* From a game's steps to its records. */
#include "forms/field_map.h"
#include "forms/pgn/game.h"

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
    comment_kind kind = COMMENT_KINDS;
    for (; each < end && each->steps_before == before && !each->is_past_limit; each++)
        kind = kind == COMMENT_KINDS ? comment_read_eval(of, each->text, into) : kind;
    bool is_last = g->step == SIZE_MAX;
    if (!is_last && kind == COMMENT_KINDS)
        each = comment_from(comments, g->step + 1);
    for (; kind == COMMENT_KINDS && each < end &&
           each->steps_before == (is_last ? before : g->step + 1) && each->is_past_limit == is_last;
         each++)
        kind = comment_read_engine(of, each->text, into);
    if (kind != COMMENT_KINDS && !of->game.in_side_line)
        score_trail_follow(&g->scores, of, kind, into);
}

static void fill_fields(const record *of, fields *into) {
    game *g = reader_of(of)->game;
    if (g->step != SIZE_MAX && (into->best = steps_of(g)[g->step]) != NULL_MOVE)
        into->has |= HAS_MOVE;
    /* The result says nothing about a side line, which was not played. */
    if (!g->in->boards.size && (into->result = g->whole.result))
        into->has |= HAS_RESULT;
    if (g->unread_count)
        game_list_comments(g);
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
    g->in->boards.size = 0;
}

static ALWAYS_INLINE void play_step(game *g, size_t step) {
    game_advance(g, steps_of(g)[step]);
    g->line.steps_before = (uint32_t)step + 1;
    g->line.is_pending = true;
}

/* Goes through the main line and the side lines, until `visit` returns true. It gets the step that
 * leaves a position, or SIZE_MAX. A position where lines part comes again, and is then not pending.
 */
static ALWAYS_INLINE bool walk(game *g, bool (*visit)(game *g, size_t step)) {
    size_t count = BUFFER_COUNT(move, &g->in->steps);
    rewind_game(g);
    for (size_t i = 0; i <= count; i++) {
        unsigned step = i < count ? steps_of(g)[i] : SIDE_LINE_CLOSES;
        if (step == SIDE_LINE_OPENS) {
            /* The first position comes first, even without a move. */
            if (g->line.is_pending && !g->line.ply && visit(g, SIZE_MAX))
                return true;
            g->line.is_pending &= g->line.ply > 0;
            game_enter_side_line(g);
        } else if (step == SIDE_LINE_CLOSES) {
            if (g->line.is_pending && visit(g, SIZE_MAX))
                return true;
            game_leave_side_line(g);
        } else if (visit(g, i)) {
            return true;
        } else {
            play_step(g, i);
        }
    }
    return false;
}

static bool yield_each(game *g, size_t step) {
    yield(g, step, g->line.is_pending ? STEP_RECORD : STEP_BRANCH);
    return false;
}

static bool yield_line_end(game *g, size_t step) {
    if (step == SIZE_MAX && g->line.ply)
        yield(g, step, STEP_RECORD);
    return false;
}

static bool is_wanted_in_passing(game *g, size_t step) {
    identify(g, step, STEP_PASSING);
    return reader_wants(g->in, &g->read);
}

static bool hand_over(game *g, size_t step) {
    if (g->line.is_pending) {
        identify(g, step, STEP_PASSING);
        g->in->sink.accept(g->in->sink.context, &g->read);
    }
    return false;
}

static size_t first_step(const game *g) {
    return g->whole.plies && steps_of(g)[0] != SIDE_LINE_OPENS ? 0 : SIZE_MAX;
}

static bool is_wanted_anywhere(game *g) {
    record first = g->read;
    leave_first_position(&g->read);
    rewind_game(g);
    bool is_wanted = where_is_of_game(g->in->options->filter)
                         ? is_wanted_in_passing(g, first_step(g))
                         : walk(g, is_wanted_in_passing);
    g->read = first;
    if (!g->read.played)
        reader_parse(g->in, &g->read, g->fen_text, &g->fault);
    return is_wanted;
}

static void yield_whole(game *g) {
    reader *in = g->in;
    bool is_wanted = !in->options->filter || is_wanted_anywhere(g);
    rewind_game(g);
    identify(g, first_step(g), STEP_RECORD);
    if (is_wanted)
        in->sink.accept(in->sink.context, &g->read);
    else
        in->sink.set_aside(in->sink.context, &g->read, ASIDE_UNWANTED);
    leave_first_position(&g->read);
    if (is_wanted && in->options->switches.yields_passings)
        walk(g, hand_over);
}

static void reject_bad_lines(const game *g) {
    const record_sink *sink = &g->in->sink;
    for (size_t i = 0; sink->reject && i < BUFFER_COUNT(bad_line, &g->in->bad_lines); i++) {
        const bad_line *each = &BUFFER_ITEMS(bad_line, &g->in->bad_lines)[i];
        rejection rejected = {each->text, g->read.line, each->fault.code, each->fault.message,
                              .is_part = true};
        record_locate(&g->read, each->fault.at, &rejected.fault_line, &rejected.fault_column);
        sink->reject(sink->context, &rejected);
    }
}

static bool has_room_for_positions(const game *g) {
    const reader *in = g->in;
    size_t most = in->options->switches.positions_max;
    if (!most || g->whole.step_count <= most || !in->sink.reject)
        return true;
    problem found;
    problem_set(&found, PROBLEM_TOO_LONG, NULL,
                "the game has over %zu positions, and more need more --memory", most);
    in->sink.reject(in->sink.context, &(rejection){g->read.raw, g->read.line, found.code,
                                                   found.message, .is_fatal = true});
    return false;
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
    g->reads_side_lines = g->whole.step_count > g->whole.plies;
    g->whole.first_spelling = g->read.played ? (span){0} : g->read.spelling;
    g->whole.is_cut = g->line.moves_past_limit;
    g->read.game.whole = &g->whole;
    reader_report_repairs(in, &g->read);
    reject_bad_lines(g);
    if (!g->whole.result && in->options->switches.field_use != USES_NO_FIELDS &&
        !in->options->switches.reads_again && !is_missing_text(g->result_tag))
        record_doubt(&g->read, UNREAD_RESULT, 0, g->result_tag);
    const record_details *of_form = in->cache.details;
    record_details details = *of_form;
    details.fill_fields = fill_fields;
    in->cache.details = &details;
    in->game = g;
    if (in->options->take == TAKE_ALL && in->options->switches.leaves_replay &&
        !g->reads_side_lines && (!in->options->filter || where_is_of_game(in->options->filter))) {
        rewind_game(g);
        g->read.game.later = g->whole.plies;
        yield(g, first_step(g), STEP_RECORD);
    } else if (in->options->take == TAKE_ALL) {
        if (has_room_for_positions(g))
            walk(g, yield_each);
    } else if (in->options->take == TAKE_END && g->reads_side_lines) {
        walk(g, yield_line_end);
    } else if (in->options->take == TAKE_END) {
        g->line.steps_before = g->whole.plies;
        yield(g, SIZE_MAX, STEP_RECORD);
    } else if (in->options->take == TAKE_START) {
        rewind_game(g);
        yield(g, first_step(g), STEP_RECORD);
    } else {
        yield_whole(g);
    }
    in->cache.details = of_form;
    in->game = NULL;
}

static bool is_illegal(game *g, size_t step) {
    return step != SIZE_MAX && steps_of(g)[step] != NULL_MOVE &&
           !move_is_legal(&g->line.now, steps_of(g)[step]);
}

bool reader_replay(reader *in, const whole_game *whole, const record *first) {
    game g = {in, *first, .start = *whole->start, .whole.result = whole->result,
              .reads_side_lines = true};
    buffer_assign(&in->steps, (span){(const char *)whole->steps, whole->step_count * sizeof(move)});
    buffer_assign(&in->main_line, (span){(const char *)whole->moves, whole->plies * sizeof(move)});
    if (walk(&g, is_illegal))
        return false;
    game_yield(&g);
    return true;
}
