/* PGN as a form: its games, each with its tags.
 *
 * Before its turn, a worker guesses where the first game of its block starts, and has the kernel
 * pack the tidy games from there. The cut and the reader then only step over those, wherever the
 * plain lexer has arrived at one. So a wrong guess is never used. */
#include "forms/line_text.h"
#include "forms/pgn/game.h"

/* A boundary this close to the end of a cut may rest on half a word. */
#define CUT_MARGIN 64

static bool may_pack(const read_options *options) {
    return options->simd->pack_game && !options->letters && !options->switches.reads_plainly;
}

/* The next bracket that starts a line, and follows no tag. */
static const char *guess_next_game(span text) {
    for (const char *at = text.data; (at = memmem(at, (size_t)(span_end(text) - at), "\n[", 2));
         at++)
        if (!span_ends(span_trim(span_between(text.data, at)), "]"))
            return at + 1;
    return NULL;
}

static void look_ahead(span block, const read_options *options, decoded_ahead *into) {
    into->records.size = into->details.size = 0;
    packed_game *next;
    for (const char *at = may_pack(options) ? guess_next_game(block) : NULL;
         at && (next = buffer_extend(&into->records, sizeof *next));) {
        span left = span_between(at, span_end(block));
        at = options->simd->pack_game(left, options->max_ply, next, &into->details)
                 ? span_end(next->text)
                 : guess_next_game(left);
    }
}

/* The game that was tried ahead where the lexer stands, if any. `*passed` counts those before. */
static const packed_game *find_tried(const decoded_ahead *ahead, size_t *passed,
                                     const pgn_lexer *lexer) {
    for (; ahead && *passed < BUFFER_COUNT(packed_game, &ahead->records); ++*passed) {
        const packed_game *next = &BUFFER_ITEMS(packed_game, &ahead->records)[*passed];
        if ((uintptr_t)next->text.data >= (uintptr_t)lexer->at)
            return next->text.data == lexer->at ? next : NULL;
    }
    return NULL;
}

static size_t cut_games(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)shape;
    size_t size = 0;
    size_t passed = 0;
    pgn_lexer lexer = pgn_begin(text, give_up);
    for (lexer.skims = true;; pgn_next_game(&lexer)) {
        const packed_game *packed = find_tried(place->ahead, &passed, &lexer);
        if (packed && packed->text.size)
            lexer.at = span_end(packed->text);
        else
            while (pgn_next(&lexer).kind != PGN_END)
                continue;
        if (lexer.end - lexer.at < CUT_MARGIN)
            return size;
        size = (size_t)(lexer.at - text.data);
        place->games++;
        lexer.is_all = false;
    }
}

/* For the reader's `tags`. False for a game that is to be left out, or has a fault. */
static bool set_up(reader *in, game *g, const pgn_lexer *start, bool *is_low_rated) {
    *g = (game){in, .words = *start, .fen_text = tag_written(&in->tags, "FEN"),
                .result_tag = tag_written(&in->tags, "Result")};
    *is_low_rated = in->options->min_elo && !tags_reach_elo(&in->tags, in->options->min_elo);
    return !*is_low_rated && game_set_up(g, tag_written(&in->tags, "Variant"));
}

static bool check_plainly(reader *in, game *g, pgn_lexer *lexer, bool *is_low_rated) {
    span comments = {0};
    pgn_lexer start = *lexer;
    pgn_token token = tags_read(in, lexer, &comments);
    if (!set_up(in, g, &start, is_low_rated)) {
        while (token.kind != PGN_END)
            token = pgn_next(lexer);
        return false;
    }
    if (comments.size)
        game_take_comment(g, comments);
    return game_check_moves(g, lexer, token);
}

static void read_game(reader *in, pgn_lexer *lexer, record *previous, const packed_game *packed,
                      const buffer *details) {
    game g;
    bool is_low_rated = false;
    bool is_sound = false;
    if (packed && packed->text.size) {
        in->repairs.size = 0;
        buffer_assign(&in->tags, (span){(const char *)packed_tags(packed, details),
                                        packed->tag_count * sizeof(tag_pair)});
        is_sound = set_up(in, &g, lexer, &is_low_rated) && game_take_packed(&g, packed, details);
    }
    if (is_sound || is_low_rated) {
        lexer->game = lexer->at;
        lexer->at = span_end(packed->text);
    } else {
        is_sound = check_plainly(in, &g, lexer, &is_low_rated);
    }
    if (!lexer->game)
        return;
    g.read.raw = span_between(lexer->game, lexer->at);
    g.read.line =
        previous->line + in->options->simd->count_line_ends(previous->raw.data, lexer->game);
    g.read.game.number = previous->game.number + 1;
    *previous = g.read;
    if (!reader_check_size(in, &g.read))
        return;
    if (is_low_rated) {
        in->sink.set_aside(in->sink.context, &g.read, ASIDE_LOW_RATED);
    } else if (!is_sound) {
        reader_reject(in, &g.read, &g.fault);
    } else {
        g.read.label = tags_label(in);
        game_yield(&g);
    }
}

static void read_games(reader *in, const chunk *claimed) {
    const read_options *options = in->options;
    const decoded_ahead *ahead = claimed->place.ahead;
    record previous = {.raw = claimed->text,
                       .line = claimed->place.line,
                       .game = {.number = claimed->place.games}};
    size_t passed = 0;
    for (pgn_lexer lexer = pgn_begin(claimed->text, true); lexer.at < lexer.end && !in->has_enough;
         pgn_next_game(&lexer)) {
        const packed_game *tried = find_tried(ahead, &passed, &lexer);
        packed_game own;
        in->packed_details.size = 0;
        if (!tried && may_pack(options) &&
            options->simd->pack_game(span_between(lexer.at, lexer.end), options->max_ply, &own,
                                     &in->packed_details))
            read_game(in, &lexer, &previous, &own, &in->packed_details);
        else
            read_game(in, &lexer, &previous, tried, tried ? &ahead->details : NULL);
    }
}

static span named_field(const record *of, const char *name) {
    return tags_find(&reader_of(of)->tags, name, &reader_of(of)->field_room);
}

static void append_tags(const record *of, buffer *to) {
    tags_append_all(&reader_of(of)->tags, to);
}

enum { IN_TAGS, IN_MOVES, AFTER_MOVES };

/* The next game starts at a tag after moves, or at a first move after those and an empty line. */
static bool resumes_at(span line, chunk_place *place) {
    line = span_trim(line);
    if (pgn_starts_tag(line))
        return place->skip_state != IN_TAGS || span_starts(line, "[Event ");
    if (place->skip_state == AFTER_MOVES && span_starts(line, "1.") && !span_starts(line, "1.."))
        return true;
    if (line.size || place->skip_state != IN_TAGS)
        place->skip_state = line.size ? IN_MOVES : AFTER_MOVES;
    return false;
}

static size_t skip_game(const kernel *simd, span text, bool is_last, chunk_place *place) {
    /* A game without tags starts with its moves. */
    if (text.size > RECORD_MAX && !pgn_starts_tag(span_trim(span_head(text, KIB))))
        place->skip_state = IN_MOVES;
    return skip_lines(simd, text, is_last, place, resumes_at);
}

static bool starts_movetext(span line) {
    board start = board_start();
    uint64_t played;
    problem found;
    return span_starts(line, "1.") &&
           moves_play(&start, &line, 1, &played, (movetext){0}, &found) && played;
}

static bool looks_like_pgn(span text) {
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++) {
        span line = take_content_line(&text);
        line = span_trim(span_from(line, pgn_wrapper_size(line)));
        if (pgn_starts_tag(span_between(line.data, line.size ? span_end(text) : line.data)) ||
            starts_movetext(line))
            return true;
        if (span_find(line, '/') && starts_like_placement(line))
            return false;
    }
    return false;
}

/* Whether the text has that tag with two values. */
static bool tag_varies(span text, const char *start) {
    span first = {0};
    for (const char *at; text.size && (at = memmem(text.data, text.size, start, strlen(start)));) {
        text = span_between(at + strlen(start), span_end(text));
        span value = text_take_part(&text, "\"");
        if (first.data && text.size && !span_equal(value, first))
            return true;
        first = value;
    }
    return false;
}

static fit probe(const source_start *start, layout *shape) {
    shape->has_games = shape->label_is_name = true;
    shape->has_one_site =
        tag_varies(start->content, "[White \"") && !tag_varies(start->content, "[Site \"");
    if (start->is_named || pgn_starts_tag(start->content))
        return FITS_SURELY;
    return looks_like_pgn(start->content) ? FITS_LIKELY : FITS_NOT;
}

const form_reader PGN_READER = {.description = "pgn",
                                .probe = probe,
                                .cut = cut_games,
                                .look_ahead = look_ahead,
                                .read = read_games,
                                .skip = skip_game,
                                .details = {.named_field = named_field, .append_tags = append_tags},
                                .rewriter = &PGN_WRITER};
