#include "forms/table/row.h"

#include "forms/pgn/game.h"
#include "forms/writing.h"

#define TAG_ROOM 64

static span copy_field(const record *of, const char *name, char room[TAG_ROOM]) {
    return span_between(room, span_copy(room, span_head(record_field(of, name), TAG_ROOM)));
}

/* ---- A game's tags: those in its cell and those of row_tags.c, and then the row's cells ---- */

static span tag_or_cell(const record *of, const char *name) {
    reader *in = reader_of(of);
    span tag = tags_find(&in->tags, name, &in->field_room);
    return tag.data ? tag : in->layout->form->details.named_field(of, name);
}

static void append_tags_and_cells(const record *of, buffer *to) {
    reader *in = reader_of(of);
    size_t kept = to->size;
    in->layout->form->details.append_tags(of, to);
    for (span left = span_from(buffer_span(to), kept); left.size && !to->failed;) {
        span name = take_terminated(&left);
        size_t size = name.size + take_terminated(&left).size + 2;
        if (!(in->has_tags_in_cell && text_is_any(name, "FEN Result")) &&
            !tags_find(&in->tags, name.data, &in->field_room).data) {
            memmove(to->data + kept, name.data, size);
            kept += size;
        }
    }
    to->size = kept;
    tags_append_all(&in->tags, to);
}

static void fill_with_games_result(const record *of, fields *into) {
    cells_fill_fields(of, into);
    if (reader_of(of)->game->whole.result)
        fields_set_points(into, result_points(reader_of(of)->game->whole.result));
}

/* Without --take, a row is its last position. */
static void yield_last_position(game *g) {
    reader *in = g->in;
    reader_report_repairs(in, &g->read);
    g->read.written = (span){0};
    g->read.game.number = 0;
    reader_identify_played(in, &g->read, &g->line.now);
    in->game = g;
    reader_accept(in, &g->read);
    in->game = NULL;
}

/* It tells copies apart, and games from studies, also in a job that writes no result. */
static game_result result_in_cells(reader *in, const record *row) {
    fields known = {0};
    field_cell found[ROLE_COUNT];
    in->cache.is_counted =
        in->options->switches.field_use == USES_NO_FIELDS && !in->options->filter;
    cells_find(row, found);
    cells_take_result(row, found, &known);
    in->cache.is_counted = false;
    return known.result;
}

static void read_as_game(reader *in, const record *read, span fen_text, span moves, span variant) {
    game g = {in, *read, span_trim(fen_text)};
    pgn_lexer lexer = pgn_begin(moves, true);
    g.words = lexer;
    pgn_token first = {PGN_END};
    span comments = {0};
    bool has_tags = pgn_starts_tag(span_trim(moves));
    in->tags.size = 0;
    g.read.game.number = read->game.number ? read->game.number : read->line;
    in->cache.has_tag_numbers = false;
    if (has_tags) {
        first = tags_read(in, &lexer, &comments);
        g.fen_text = tag_written(&in->tags, "FEN");
        g.result_tag = tag_written(&in->tags, "Result");
        variant =
            tag_written(&in->tags, "Variant").size ? tag_written(&in->tags, "Variant") : variant;
        if (!read->label.size && !in->layout->label_joins_cells)
            g.read.label = tags_label(in);
    }
    if (in->layout->has_games && !in->layout->has_puzzles)
        row_add_tags(in, read);
    if (in->layout->has_games && in->options->min_elo && record_elo(read) < in->options->min_elo) {
        in->sink.set_aside(in->sink.context, read, ASIDE_LOW_RATED);
        return;
    }
    bool is_sound = game_set_up(&g, variant);
    if (is_sound && !has_tags && g.fen_text.size && !in->layout->has_puzzles &&
        !in->options->has_play && row_starts_as_usual(in, &g.start, moves)) {
        g.fen_text.size = g.read.escaped.size = 0;
        is_sound = game_set_up(&g, variant);
    }
    if (is_sound && !has_tags && (is_sound = reader_play(in, &g.read, &moves, 0, &g.fault))) {
        g.start = g.line.now = in->after_moves;
        lexer = pgn_begin(moves, true);
        lexer.is_list = true;
        g.words = lexer;
        first = pgn_next(&lexer);
    }
    if (is_sound && in->layout->has_games && !g.whole.result)
        g.whole.result = result_in_cells(in, &g.read);
    if (is_sound && comments.size)
        game_take_comment(&g, comments);
    is_sound = is_sound && game_check_moves(&g, &lexer, first) &&
               (!has_tags || lexer.at == lexer.end ||
                problem_set(&g.fault, PROBLEM_SYNTAX, lexer.at, "the cell goes on after its game"));
    in->has_tags_in_cell = is_sound && has_tags;
    if (!is_sound)
        reader_reject(in, &g.read, &g.fault);
    else if (in->layout->has_games)
        game_yield(&g);
    else
        yield_last_position(&g);
    in->has_tags_in_cell = false;
}

void row_read_slowly(reader *in, record *read, span fen_text, span moves) {
    char room[TAG_ROOM];
    read->cache = &in->cache;
    span variant = in->layout->has_variants ? copy_field(read, "Variant", room) : span_of("");
    variant = in->layout->has_variants && !variant.size ? copy_field(read, "rules", room) : variant;
    if (moves.data && (is_missing_text(fen_text) || span_is(span_trim(fen_text), "startpos")))
        fen_text = span_head(read->raw, 0);
    if (moves.data && is_missing_text(moves))
        moves.size = 0;
    if (in->options->switches.surveys_rows && moves.data) {
        row_survey_add(in, read, fen_text, moves);
        return;
    }
    bool has_tags = moves.data && pgn_starts_tag(span_trim(moves));
    if (has_tags || (in->layout->has_games && (moves.data || read->game.number != NO_GAME))) {
        const record_details *of_form = in->cache.details;
        record_details with_tags = {fill_with_games_result, tag_or_cell, of_form->escaped_place,
                                    append_tags_and_cells, of_form->column_of};
        in->cache.details = &with_tags;
        if (reader_check_size(in, read))
            read_as_game(in, read, fen_text, moves.data ? moves : span_head(read->raw, 0), variant);
        in->cache.details = of_form;
        return;
    }
    problem found;
    span rest;
    read->game.number = 0;
    read->written = fen_text;
    read->chess960 = in->is_chess960;
    if (!variant_apply(variant, span_trim(fen_text).size > 0, &read->chess960, &found))
        reader_reject(in, read, &found);
    else if (reader_identify_slowly(in, read, moves, false, &rest))
        reader_accept(in, read);
}

static void append_as_tag(void *to, const named_cell *each) {
    if (!each->makes_position && each->kind != CARRIED_NESTED)
        append_tag(to, each->name, each->value);
}

void row_append_tags(const record *of, buffer *to) {
    reader_of(of)->layout->form->each_cell(of, append_as_tag, to);
}
