/* Games. Each is first checked to its end, because a bad move rejects all of it, and then replayed
 * to yield its positions. */
#include "chess/placement.h"
#include "formats/line_text.h"
#include "formats/pgn/lexer.h"
#include "formats/pgn/tags.h"
#include "formats/reader.h"

/* A boundary this close to the end of a cut may rest on half a word. */
#define CUT_MARGIN 64

/* Steps that are no move: a side line starts, or ends. */
enum { STEP_OPEN = 0x8000, STEP_CLOSE };

typedef struct {
    board now;
    board before; /* a side line replaces the last move */
    uint32_t ply;
    bool has_move;
    bool is_pending; /* `now` is yet to be yielded */
} line_of_play;

typedef struct {
    reader *in;
    record read;
    pgn_tags tags;
    board start;
    line_of_play line;
    game_result result;
    size_t depth;
    size_t skipped_depth; /* of the side lines that are not read */
    const char *first_open;
    bool is_filtered;
    bool is_bad;
    problem fault;
} game;

static size_t cut_games(const layout *shape, const kernel *simd, span text, bool give_up,
                        chunk_place *place) {
    (void)shape, (void)simd;
    size_t size = 0;
    for (pgn_lexer lexer = pgn_begin(text, give_up);; pgn_next_game(&lexer)) {
        while (pgn_next(&lexer).kind != PGN_END)
            continue;
        if (lexer.end - lexer.at < CUT_MARGIN)
            return size;
        size = (size_t)(lexer.at - text.data);
        place->games++;
        lexer.is_all = false;
    }
}

static void advance(game *g, move played) {
    line_of_play *line = &g->line;
    if (g->in->options->variations)
        line->before = line->now;
    move_play(&line->now, played);
    line->ply++;
    line->has_move = true;
}

static void enter_side_line(game *g) {
    BUFFER_PUSH(&g->in->boards, &g->line);
    if (g->line.has_move)
        g->line = (line_of_play){.now = g->line.before, .ply = g->line.ply - 1};
    g->line.is_pending = false;
}

static void leave_side_line(game *g) {
    buffer *stack = &g->in->boards;
    if (stack->size) {
        stack->size -= sizeof g->line;
        memcpy(&g->line, stack->data + stack->size, sizeof g->line);
    }
}

static void add_step(game *g, unsigned step) {
    BUFFER_PUSH(&g->in->items, &(move){(move)step});
}

static bool set_up(game *g) {
    const read_options *options = g->in->options;
    g->is_filtered = !tags_reach_elo(&g->tags, options->min_elo);
    g->read.chess960 = options->rules.chess960;
    if (g->is_filtered || !tags_variant(&g->tags, &g->read.chess960, &g->fault) ||
        !reader_parse(g->in, &g->read, g->tags.values[TAG_FEN], &g->fault))
        return false;
    g->start = g->line.now = *record_board(&g->read);
    return true;
}

static bool take_move(game *g, span word) {
    if (g->skipped_depth || g->line.ply > g->in->options->max_ply ||
        !(word = move_in_word(word)).size)
        return true;
    if (g->line.ply == g->in->options->max_ply) {
        g->line.ply++;
        return true;
    }
    move played = NULL_MOVE;
    if (!move_parse(&g->line.now, word, &played, &g->fault))
        return false;
    advance(g, played);
    add_step(g, played);
    return true;
}

static bool take_open(game *g, const char *at) {
    const read_options *options = g->in->options;
    g->first_open = g->depth ? g->first_open : at;
    if (++g->depth > NESTING_MAX)
        return problem_set(&g->fault, PROBLEM_TOO_LONG, at, TOO_DEEP_MESSAGE);
    if (g->skipped_depth || !options->variations || options->games_as_records ||
        g->line.ply > options->max_ply) {
        g->skipped_depth++;
    } else {
        enter_side_line(g);
        add_step(g, STEP_OPEN);
    }
    return true;
}

static bool take_close(game *g, const char *at) {
    if (!g->depth)
        return problem_set(&g->fault, PROBLEM_SYNTAX, at, "this ) closes no variation");
    g->depth--;
    if (g->skipped_depth) {
        g->skipped_depth--;
    } else {
        leave_side_line(g);
        add_step(g, STEP_CLOSE);
    }
    return true;
}

static bool take_token(game *g, pgn_token token) {
    switch (token.kind) {
    case PGN_WORD:
        return take_move(g, token.text);
    case PGN_OPEN:
        return take_open(g, token.text.data);
    case PGN_CLOSE:
        return take_close(g, token.text.data);
    case PGN_RESULT:
        if (!g->depth && g->result == RESULT_UNKNOWN)
            g->result = token.result;
        return true;
    case PGN_TAG:
        return problem_set(&g->fault, PROBLEM_SYNTAX, token.text.data, "a tag among the moves");
    default:
        return problem_set(&g->fault, PROBLEM_SYNTAX, token.text.data, "%s", token.value.data);
    }
}

static void check_game(game *g, pgn_lexer *lexer) {
    pgn_token token;
    while ((token = pgn_next(lexer)).kind == PGN_TAG)
        tags_note(&g->tags, g->in->options, token.text, token.value);
    result_parse(g->tags.values[TAG_RESULT], &g->result);
    bool going = set_up(g);
    for (; token.kind != PGN_END; token = pgn_next(lexer))
        going = going && take_token(g, token);
    if (going && g->depth)
        going =
            problem_set(&g->fault, PROBLEM_SYNTAX, g->first_open, "this variation is never closed");
    g->is_bad = !going;
}

static game_result seen_from(game_result result, int image) {
    if (!(image & IMAGE_FLIP) || result == RESULT_UNKNOWN)
        return result;
    return (game_result)(RESULT_WHITE + RESULT_BLACK - result);
}

/* Yields `position` with the move played from it, if any. */
static void yield(game *g, const board *position, const move *next, bool is_branch) {
    record *read = &g->read;
    int image = g->in->cache.keyed.room.image;
    /* The first position keeps its spelling, and it alone has a FEN to check or fix. */
    if (read->played || g->line.ply > 0)
        image = reader_identify_played(g->in, read, position);
    read->game.ply = g->line.ply;
    read->game.is_branch = is_branch;
    read->game.has_move = next != NULL;
    read->game.next = next ? move_for_key(position, *next, image) : NULL_MOVE;
    /* The result says nothing about a side line, which was not played. */
    read->game.result = next && !g->in->boards.size ? seen_from(g->result, image) : RESULT_UNKNOWN;
    reader_accept(g->in, read);
    read->played = true;
    read->dropped = 0;
    read->written = (span){0};
}

static void replay(game *g) {
    const move *steps = BUFFER_ITEMS(move, &g->in->items);
    size_t count = BUFFER_COUNT(move, &g->in->items);
    g->line = (line_of_play){.now = g->start, .is_pending = true};
    for (size_t i = 0; i <= count; i++) {
        unsigned step = i < count ? steps[i] : STEP_CLOSE;
        if (step == STEP_OPEN) {
            if (!g->read.played) { /* the first position comes first, even without a move */
                yield(g, &g->line.now, NULL, false);
                g->line.is_pending = false;
            }
            enter_side_line(g);
        } else if (step == STEP_CLOSE) {
            if (g->line.is_pending)
                yield(g, &g->line.now, NULL, false);
            leave_side_line(g);
        } else {
            yield(g, &g->line.now, &steps[i], !g->line.is_pending);
            advance(g, steps[i]);
            g->line.is_pending = true;
        }
    }
}

static void finish_game(game *g) {
    reader *in = g->in;
    if (!reader_check_size(in, &g->read) || in->items.failed || in->boards.failed)
        return;
    if (g->is_filtered) {
        in->sink.set_aside(in->sink.context, g->read.raw, ASIDE_FILTERED);
    } else if (g->is_bad) {
        reader_reject(in, &g->read, &g->fault);
    } else {
        g->read.label = tags_label(&g->tags, in->options, &in->label_room);
        if (in->options->games_as_records)
            yield(g, &g->line.now, NULL, false);
        else
            replay(g);
    }
}

static void read_games(reader *in, const chunk *piece) {
    const char *counted = piece->text.data;
    uint64_t line = piece->place.line;
    pgn_lexer lexer = pgn_begin(piece->text, true);
    for (uint64_t number = piece->place.games + 1; lexer.at < lexer.end; number++) {
        game g = {.in = in};
        in->items.size = in->boards.size = 0;
        pgn_next_game(&lexer);
        check_game(&g, &lexer);
        if (!lexer.game)
            break;
        line += in->options->simd->count_line_ends(counted, lexer.game);
        counted = lexer.game;
        g.read.raw = span_between(lexer.game, lexer.at);
        g.read.line = line;
        g.read.game.number = number;
        finish_game(&g);
    }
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
    return span_starts(line, "1.") && moves_play(&start, line, 1, &played, &found) && played;
}

static bool looks_like_pgn(span text) {
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++) {
        span line = take_content_line(&text);
        if (pgn_starts_tag(line) || starts_movetext(line))
            return true;
        if (span_find(line, '/') && starts_like_placement(line))
            return false;
    }
    return false;
}

static fit probe(const source_start *start, layout *shape) {
    (void)shape;
    if (start->is_named || pgn_starts_tag(start->content))
        return FITS_SURELY;
    return looks_like_pgn(start->content) ? FITS_LIKELY : FITS_NOT;
}

const form_reader PGN_READER = {.description = "pgn",
                                .traits = FORM_HAS_GAMES,
                                .probe = probe,
                                .cut = cut_games,
                                .count = count_lines,
                                .read = read_games,
                                .skip = skip_game};
