/* From a game's tokens to its steps. */
#include "forms/pgn/game.h"

#include <stdio.h>

/* With more, a game is rejected whole: each takes a pass over its text to locate. */
#define BAD_LINES_MAX 256

#define STANDARD_NAMES "standard normal chess classical orthodox"
#define CHESS960_NAMES                                                                             \
    "chess960 960 fischerandom fischerrandom fischerrandomchess frc dfrc freestyle"
#define OTHER_NAMES                                                                                \
    "crazyhouse atomic antichess horde kingofthehill threecheck 3check racingkings bughouse "      \
    "suicide giveaway losers"

bool is_variant_name(span name) {
    char room[32];
    return text_is_any(text_squeezed(name, " -_", room, sizeof room),
                       STANDARD_NAMES " fromposition " CHESS960_NAMES " " OTHER_NAMES);
}

bool variant_apply(span name, bool has_fen, bool *chess960, problem *found) {
    char room[32];
    span letters = text_squeezed(name, " -_", room, sizeof room);
    if (!letters.size || text_is_any(letters, STANDARD_NAMES " fromposition ?"))
        return true;
    if (!text_is_any(letters, CHESS960_NAMES))
        return problem_set(found, PROBLEM_VARIANT, name.data, "the game is of the variant '%s'",
                           excerpt_of(name).text);
    *chess960 = true;
    return has_fen || problem_set(found, PROBLEM_VARIANT, name.data,
                                  "the game is Chess960, but has no FEN for its first position");
}

bool game_set_up(game *g, span variant) {
    reader *in = g->in;
    in->steps.size = in->main_line.size = in->comments.size = in->boards.size = 0;
    in->bad_lines.size = 0;
    g->text = (movetext){&in->repairs, in->options->letters};
    g->read.chess960 = in->is_chess960;
    result_parse(g->result_tag, &g->whole.result);
    if (!variant_apply(variant, g->fen_text.size > 0, &g->read.chess960, &g->fault) ||
        !reader_parse(in, &g->read, g->fen_text, &g->fault))
        return false;
    if ((g->read.dropped & DROPPED_CHESS960) && !in->options->is_standard) {
        rights_evidence own = {0};
        note_rights(&own, record_fen(&g->read));
        if ((g->read.chess960 = judge_standard(&own) == OVERRULED))
            reader_parse(in, &g->read, g->fen_text, &g->fault);
    }
    g->start = g->line.now = *record_board(&g->read);
    return true;
}

/* A forfeit's `0-0` or `--` is no move, where it is the last word and the Result tag agrees. */
static bool is_closing_forfeit(const game *g, const pgn_lexer *lexer, span word) {
    bool may_be_move = looks_like_move(word) || is_null_move(word);
    bool fits_tag =
        span_equal(word, g->result_tag) || (is_forfeit(word) && is_forfeit(g->result_tag));
    if (g->depth || !(fits_tag || (is_forfeit(word) && (!may_be_move || span_is(word, "--+")))))
        return false;
    pgn_lexer ahead = *lexer;
    pgn_kind next;
    while ((next = pgn_next(&ahead).kind) == PGN_COMMENT || next == PGN_STRAY)
        continue;
    return next == PGN_END;
}

/* A fault past --max-ply rejects no game, and only ends what is kept of it. */
static void take_word_beyond(game *g, span word) {
    reader *in = g->in;
    move played = NULL_MOVE;
    problem found;
    if (!g->plies_beyond)
        g->beyond = g->line.now;
    word_kind kind = movetext_take(&g->text, &g->beyond, word, &played, &found);
    if ((g->has_lost_track = kind == WORD_BAD))
        repair_add(&in->repairs, word.data,
                   "this word cannot be read, so the game is kept up to it");
    if (kind != WORD_MOVE)
        return;
    move_play(&g->beyond, played);
    BUFFER_ADD(move, &in->main_line, played);
    g->plies_beyond++;
}

/* ---- Annotation, by which copies of a game are told apart ---- */

/* `place` is the size of the main line so far. */
static ALWAYS_INLINE uint64_t notes_with(uint64_t notes, span text, size_t place) {
    return text.size ? XXH3_64bits(text.data, text.size) + (notes + place) * XXH_PRIME64_1 : notes;
}

static void add_annotation(game *g, span text) {
    g->whole.annotation += text.size;
    if (takes_whole_games(g->in->options))
        g->whole.notes = notes_with(g->whole.notes, text, g->in->main_line.size);
}

/* Programs differ in which moves they number. */
static void add_annotating_word(game *g, span word) {
    span rest = span_from(word, text_leading_digits(word));
    while (span_starts(rest, "."))
        word = rest = span_from(rest, 1);
    add_annotation(g, word);
}

/* They differ in where they wrap a comment, too. */
static span on_one_line(span text, buffer *room) {
    if (!span_find(text, '\n'))
        return text;
    for (room->size = 0; text.size; buffer_append_byte(room, ' '))
        buffer_append(room, span_trim(text_take_line(&text)));
    return span_trim(buffer_span(room));
}

void game_take_comment(game *g, span comment) {
    reader *in = g->in;
    if (takes_whole_games(in->options)) {
        span inside = {comment.data + 1, comment.size - 1 - span_ends(comment, "}")};
        add_annotation(g, on_one_line(span_trim(inside), &in->comment_room));
    } else {
        g->whole.annotation += comment.size;
    }
    if (!g->skipped_depth && g->line.moves_past_limit < 2)
        BUFFER_ADD(game_comment, &in->comments, BUFFER_COUNT(move, &in->steps), comment,
                   g->line.moves_past_limit);
}

/* ---- Packed games ---- */

static void add_packed_notes(game *g) {
    reader *in = g->in;
    bool is_whole = takes_whole_games(in->options);
    size_t annotation = 0;
    uint64_t notes = 0;
    for (const game_note *each = g->unread_notes, *end = each + g->unread_count; each < end;
         each++) {
        span text = {each->text, each->size};
        if (*each->text != '{') {
            text.size = each->plies_before < in->options->max_ply ? text.size : 0;
        } else if (is_whole) {
            text = (span){text.data + 1, text.size - 2};
            text = text.size > 2 && text.data[0] == ' ' && span_end(text)[-1] == ' '
                       ? (span){text.data + 1, text.size - 2}
                       : text;
            text = text.data[0] <= ' ' || span_end(text)[-1] <= ' ' ? span_trim(text) : text;
            text = each->is_wrapped ? on_one_line(text, &in->comment_room) : text;
        }
        annotation += text.size;
        if (is_whole)
            notes =
                notes_with(notes, text, MIN(each->plies_before * sizeof(move), in->main_line.size));
    }
    g->whole.annotation = annotation;
    g->whole.notes = notes;
}

bool game_take_packed(game *g, const packed_game *packed, const buffer *details) {
    reader *in = g->in;
    game_result stated = RESULT_UNKNOWN;
    if (memcmp(&g->start, &packed->start, sizeof g->start) != 0 ||
        (g->result_tag.size && !result_parse(g->result_tag, &stated)) ||
        (stated && packed->result && stated != packed->result))
        return false;
    uint32_t plies = (uint32_t)MIN(packed->plies, in->options->max_ply);
    const char *moves = (const char *)packed_moves(packed, details);
    g->plies_beyond = in->options->switches.keeps_all_moves ? packed->plies - plies : 0;
    buffer_append(&in->steps, (span){moves, plies * sizeof(move)});
    buffer_append(&in->main_line, (span){moves, (plies + g->plies_beyond) * sizeof(move)});
    g->whole.result = stated ? stated : packed->result;
    g->line.now = packed->end;
    g->line.ply = plies;
    g->line.moves_past_limit = packed->plies > plies;
    g->unread_notes = packed_notes(packed, details);
    g->unread_count = packed->note_count;
    add_packed_notes(g);
    return true;
}

void game_list_comments(game *g) {
    uint64_t most = g->in->options->max_ply;
    for (; g->unread_count; g->unread_count--) {
        const game_note *next = g->unread_notes++;
        if (*next->text == '{' && (next->plies_before <= most || next->plies_before - most == 1))
            BUFFER_ADD(game_comment, &g->in->comments, MIN(next->plies_before, most),
                       {next->text, next->size}, next->plies_before > most);
    }
}

/* ---- Moves and side lines ---- */

/* Forgets the side line that has the fault, and passes over the rest of it. */
static bool drop_side_line(game *g) {
    reader *in = g->in;
    if (!g->depth || BUFFER_COUNT(bad_line, &in->bad_lines) == BAD_LINES_MAX)
        return false;
    explain_lost_rights(g->read.dropped, &g->fault);
    BUFFER_ADD(bad_line, &in->bad_lines, {g->line.opening, 0}, g->fault);
    in->steps.size = MIN(in->steps.size, g->line.first_step * sizeof(move));
    for (size_t count = BUFFER_COUNT(game_comment, &in->comments);
         count-- && BUFFER_ITEMS(game_comment, &in->comments)[count].text.data > g->line.opening;)
        in->comments.size -= sizeof(game_comment);
    g->text.named = NAMES_NO_SIDE;
    g->text.piece.size = g->text.odd_number.size = 0;
    game_leave_side_line(g);
    g->skipped_depth = 1;
    return true;
}

static ALWAYS_INLINE bool take_word(game *g, const pgn_lexer *lexer, span word) {
    reader *in = g->in;
    if (g->depth) {
        add_annotating_word(g, word);
        if (g->skipped_depth)
            return true;
    }
    if (!is_letter(word.data[0]) && word.data[word.size - 1] != '.' &&
        is_closing_forfeit(g, lexer, word))
        return true;
    if (g->line.ply == in->options->max_ply) {
        if (in->options->switches.keeps_all_moves && !g->depth && !g->has_lost_track)
            take_word_beyond(g, word);
        g->line.moves_past_limit += g->line.moves_past_limit < 2 && moves_take_word(&word).size > 0;
        g->text.odd_number.size = 0;
        return true;
    }
    move played = NULL_MOVE;
    word_kind kind = movetext_take(&g->text, &g->line.now, word, &played, &g->fault);
    if (g->text.is_annotated && !g->depth)
        add_annotating_word(g, word);
    g->text.is_annotated = false;
    if (kind != WORD_MOVE)
        return kind == WORD_SKIPPED || drop_side_line(g);
    game_advance(g, played);
    BUFFER_ADD(move, &in->steps, played);
    if (!g->depth)
        BUFFER_ADD(move, &in->main_line, played);
    return true;
}

static bool ends_in_result(pgn_lexer ahead) {
    for (pgn_token token; (token = pgn_next(&ahead)).kind != PGN_END;)
        if (token.kind == PGN_RESULT && token.result && !ahead.depth)
            return true;
    return false;
}

static bool take_open(game *g, const pgn_lexer *lexer, span bracket) {
    g->first_open = g->depth ? g->first_open : bracket.data;
    if (++g->depth > NESTING_MAX)
        return problem_set(&g->fault, PROBLEM_TOO_LONG, bracket.data, TOO_DEEP_MESSAGE);
    add_annotation(g, bracket);
    if (g->awaits_result)
        g->reads_side_lines = !g->whole.result && !ends_in_result(*lexer);
    g->awaits_result = false;
    if (g->skipped_depth || !g->reads_side_lines || g->line.moves_past_limit) {
        g->skipped_depth++;
    } else {
        game_enter_side_line(g);
        g->line.opening = bracket.data;
        g->line.first_step = (uint32_t)BUFFER_COUNT(move, &g->in->steps);
        BUFFER_ADD(move, &g->in->steps, SIDE_LINE_OPENS);
    }
    return true;
}

static void take_close(game *g, span bracket) {
    size_t bad_count = BUFFER_COUNT(bad_line, &g->in->bad_lines);
    g->depth--;
    add_annotation(g, bracket);
    if (!g->skipped_depth) {
        /* Its moves were all legal, and its number must not cost the main line. */
        if (g->text.odd_number.size && g->text.odd_number.data > g->line.opening) {
            repair_add(g->text.repairs, g->text.odd_number.data, "the move number is mistyped");
            g->text.odd_number.size = 0;
        }
        game_leave_side_line(g);
        BUFFER_ADD(move, &g->in->steps, SIDE_LINE_CLOSES);
    } else if (!--g->skipped_depth && bad_count) {
        span *dropped = &BUFFER_ITEMS(bad_line, &g->in->bad_lines)[bad_count - 1].text;
        *dropped = dropped->size ? *dropped : span_between(dropped->data, span_end(bracket));
    }
}

static ALWAYS_INLINE bool take_token(game *g, const pgn_lexer *lexer, const pgn_token *token) {
    reader *in = g->in;
    if (token->flaw && token->kind != PGN_BAD)
        repair_add(&in->repairs, token->text.data, token->flaw);
    switch (token->kind) {
    case PGN_WORD:
        return take_word(g, lexer, token->text);
    case PGN_COMMENT:
        game_take_comment(g, token->text);
        return true;
    case PGN_OPEN:
        return take_open(g, lexer, token->text);
    case PGN_CLOSE:
        take_close(g, token->text);
        return true;
    case PGN_RESULT:
        if (!g->depth && g->whole.result == RESULT_UNKNOWN)
            g->whole.result = token->result;
        else if (!g->depth && token->result && token->result != g->whole.result &&
                 g->in->options->switches.field_use != USES_NO_FIELDS &&
                 !g->in->options->switches.reads_again)
            value_notes_doubt(&g->in->cache.notes, UNREAD_RESULT, FOR_RIVAL, g->read.line,
                              token->text);
        return true;
    case PGN_TAG:
        return problem_set(&g->fault, PROBLEM_SYNTAX, token->text.data, "a tag among the moves");
    case PGN_BAD:
        problem_set(&g->fault, PROBLEM_SYNTAX, token->text.data, "%s", token->flaw);
        g->fault.is_open = span_starts(token->text, "{");
        return false;
    default:
        return true;
    }
}

static bool main_line_plays(const game *g, const char *letters) {
    pgn_lexer lexer = g->words;
    movetext text = {.letters = letters};
    board position = g->start;
    move played = NULL_MOVE;
    for (pgn_token token; (token = pgn_next(&lexer)).kind != PGN_END;) {
        word_kind kind = token.kind == PGN_WORD && !lexer.depth
                             ? movetext_take(&text, &position, token.text, &played, &(problem){0})
                             : WORD_SKIPPED;
        if (kind == WORD_BAD)
            return false;
        if (kind == WORD_MOVE)
            move_play(&position, played);
    }
    return true;
}

static void explain_fault(game *g) {
    problem *fault = &g->fault;
    explain_lost_rights(g->read.dropped, fault);
    for (size_t i = 0;
         fault->code == PROBLEM_MOVE && !g->depth && !g->text.letters && usual_letters(i); i++) {
        size_t size = strlen(fault->message);
        if (main_line_plays(g, usual_letters(i))) {
            snprintf(fault->message + size, sizeof fault->message - size,
                     "; --letters %s would read the game", usual_letters(i));
            return;
        }
    }
}

static bool has_use_for_side_lines(const reader *in) {
    const read_options *options = in->options;
    return in->layout->has_games &&
           (options->take == TAKE_ALL || options->switches.keeps_side_lines ||
            (takes_whole_games(options) && (options->filter || options->switches.yields_passings)));
}

bool game_check_moves(game *g, pgn_lexer *lexer, pgn_token first) {
    const read_options *options = g->in->options;
    g->reads_side_lines = has_use_for_side_lines(g->in) &&
                          (options->variations || (!options->no_variations && !g->whole.result));
    g->awaits_result = g->reads_side_lines && !options->variations;
    bool going = true;
    for (pgn_token token = first; token.kind != PGN_END; token = pgn_next(lexer))
        going = going && take_token(g, lexer, &token);
    if (going && g->depth) {
        g->fault = (problem){PROBLEM_SYNTAX, g->first_open, true, "this variation is never closed"};
        return false;
    }
    if (!going)
        explain_fault(g);
    return going && (g->line.moves_past_limit || movetext_end(&g->text, &g->fault));
}
