#include "formats/row.h"

#include "formats/pgn/game.h"

#define TAG_ROOM 64

static span copy_field(const record *of, const char *name, char room[TAG_ROOM]) {
    return span_between(room, span_copy(room, span_head(record_field(of, name), TAG_ROOM)));
}

static void read_as_game(reader *in, const record *read, span fen_text, span moves, span variant) {
    char result[TAG_ROOM];
    game g = {in, *read, span_trim(fen_text), copy_field(read, "Result", result)};
    fields written = {0};
    fields_read_result(&written, g.result_tag, RESULTS_0_TO_1);
    g.whole.result = written.result;
    g.read.game.number = read->line;
    in->cache.has_tag_numbers = false;
    if (in->options->min_elo && record_elo(read) < in->options->min_elo) {
        in->sink.set_aside(in->sink.context, read, ASIDE_LOW_RATED);
        return;
    }
    moves = moves.data ? moves : span_head(read->raw, 0);
    if (game_set_up(&g, variant) && reader_play(in, &g.read, &moves, 0, &g.fault)) {
        g.start = g.line.now = in->after_moves;
        pgn_lexer lexer = pgn_begin(moves, true);
        lexer.is_list = true;
        if (game_check_moves(&g, &lexer, pgn_next(&lexer))) {
            game_yield(&g);
            return;
        }
    }
    reader_reject(in, &g.read, &g.fault);
}

void row_read_slowly(reader *in, record *read, span fen_text, span moves) {
    char room[TAG_ROOM];
    read->cache = &in->cache;
    span variant = in->layout->has_variants ? copy_field(read, "Variant", room) : span_of("");
    if (in->layout->has_games) {
        if (reader_check_size(in, read))
            read_as_game(in, read, fen_text, moves, variant);
        return;
    }
    problem found;
    span rest;
    read->written = fen_text;
    read->chess960 = in->options->rules.chess960;
    if (!variant_apply(variant, span_trim(fen_text).size > 0, &read->chess960, &found))
        reader_reject(in, read, &found);
    else if (reader_identify_slowly(in, read, moves, false, &rest))
        reader_accept(in, read);
}

void row_append_tag(buffer *to, span name, span value) {
    if (!name.size || !value.size || span_find(name, '\0') || span_find(value, '\0'))
        return;
    buffer_append(to, name);
    buffer_append_byte(to, '\0');
    buffer_append(to, value);
    buffer_append_byte(to, '\0');
}
