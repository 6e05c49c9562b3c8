/* PGN in the standard's export format: the seven roster tags first. */
#include "forms/pgn/game.h"
#include "forms/writing.h"

#include <stdio.h>
#include <stdlib.h>

#define ROSTER "Event Site Date Round White Black"

static void print_tag(printer *to, span name, span value) {
    print(to, "[");
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        buffer_append_byte(&to->text,
                           (char)(is_letter(c) || is_digit(c) || (i && is_one_of(c, "+#=:-")) ? c
                                  : i                                                         ? '_'
                                      : 'X'));
    }
    print(to, " \"");
    for (size_t i = 0; i < value.size; i++) {
        char c = value.data[i];
        print(to, c == '"' || c == '\\' ? "\\" : "");
        to->has_replaced |= (unsigned char)c < ' ';
        buffer_append_byte(&to->text, (char)((unsigned char)c < ' ' ? ' ' : c));
    }
    print(to, "\"]\n");
}

/* False for a table's `Variant` that is an opening's, such as Najdorf. */
static bool read_variant(span name, bool *is_chess960) {
    problem found;
    return variant_apply(name, true, is_chess960, &found);
}

static void print_set_up(printer *to, span tags, const board *start, castling_style style) {
    position_key room;
    span text = whole_fen_of(*start, EP_LEGAL, style, &room);
    span variant = tag_value(tags, "Variant");
    bool is_chess960 = false;
    if ((!variant.size || !read_variant(variant, &is_chess960)) && castling_has_file_letter(start))
        print(to, "[Variant \"Chess960\"]\n");
    if (span_equal(text, span_of(START_FEN)) && !is_chess960 && !tag_value(tags, "FEN").size)
        return;
    print(to, "[SetUp \"1\"]\n");
    print_tag(to, span_of("FEN"), text);
}

static void print_tags(printer *to, span tags, game_result result) {
    for (span left = span_of(ROSTER); left.size;) {
        char name[64] = "";
        span_copy(name, text_take_word(&left));
        span value = tag_value(tags, name);
        print_tag(to, span_of(name),
                  value.size ? value : span_of(strcmp(name, "Date") ? "?" : "????.??.??"));
    }
    print_tag(to, span_of("Result"), span_of(result_text(result)));
    while (tags.size) {
        span name = take_terminated(&tags);
        span value = take_terminated(&tags);
        if (span_is(name, "Variant") && !read_variant(value, &(bool){false}))
            name = span_of("Variant_");
        else if (span_is(name, "SetUp") && value.size > 1)
            name = span_of("SetUp_");
        if (!text_is_any(name, ROSTER " Result FEN SetUp"))
            print_tag(to, name, value);
    }
}

void print_heading(printer *to, span tags, const board *start, game_result result,
                   castling_style style) {
    print_tags(to, tags, result);
    print_set_up(to, tags, start, style);
    print(to, "\n");
}

void print_game(printer *to, span tags, const whole_game *whole, castling_style style,
                const char *comment) {
    print_heading(to, tags, whole->start, whole->result, style);
    size_t column = 0;
    if (comment)
        print_wrapped(to, &column, span_of(comment));
    print_main_line(to, &column, *whole->start, whole->moves, whole->plies);
    print_wrapped(to, &column, span_of(result_text(whole->result)));
    print(to, "\n\n");
}

static void append_columns(buffer *tags, const write_options *options) {
    for (size_t i = 0; i < carried_count(options->columns); i++)
        append_tag(tags, column_name(options->columns, i), options->values[i].text);
}

static void print_position(printer *to, const record *of, const write_options *options,
                           buffer *tags) {
    const fields *known = record_fields(of);
    char comment[48];
    if (known->has & HAS_MATE)
        snprintf(comment, sizeof comment, "{[%%eval #%d]}", known->mate);
    else
        snprintf(comment, sizeof comment, "{[%%eval %s%d.%02d]}", known->score < 0 ? "-" : "",
                 abs(known->score) / 100, abs(known->score) % 100);
    append_tag(tags, span_of("Event"), name_of(of));
    append_columns(tags, options);
    append_tag(tags, span_of("FEN"), span_of(START_FEN)); /* any value has the board's printed */
    const buffer *line = solution_of(of);
    board start = *record_board(of);
    print_game(to, tags->failed ? span_of("") : buffer_span(tags),
               &(whole_game){&start, .moves = BUFFER_ITEMS(move, line),
                             .plies = (uint32_t)BUFFER_COUNT(move, line), .result = known->result},
               options->castling, known->has & (HAS_SCORE | HAS_MATE) ? comment : NULL);
}

/* The game's own tags, and those that it has taken from its repeats. */
static void gather_tags(const record *of, const write_options *options, bool is_cut, buffer *tags) {
    of->cache->details->append_tags(of, tags);
    size_t own_size = tags->size;
    if (options->is_filled)
        append_columns(tags, options);
    size_t kept = 0;
    for (span left = buffer_span(tags); left.size && !tags->failed;) {
        span name = take_terminated(&left);
        size_t size = name.size + take_terminated(&left).size + 2;
        size_t column = options->is_filled && name.data < tags->data + own_size
                            ? columns_find(options->columns, name)
                            : NO_COLUMN;
        bool is_outdated = is_cut && text_is_any(name, "PlyCount Termination");
        bool is_replaced = column != NO_COLUMN && options->values[column].text.size;
        if (!is_outdated && !is_replaced) {
            memmove(tags->data + kept, name.data, size);
            kept += size;
        }
    }
    tags->size = kept;
}

/* A game's moves word by word, with their comments and side lines, and in English. */
static void print_words(printer *to, pgn_lexer lexer, const char *letters, game_result result) {
    size_t column = 0;
    char room[TRANSLATED_MAX];
    for (pgn_token token; (token = pgn_next(&lexer)).kind != PGN_END;) {
        if (token.kind == PGN_TAG || token.kind == PGN_STRAY ||
            (token.kind == PGN_RESULT && !lexer.depth))
            continue;
        bool lacks_braces = token.kind == PGN_COMMENT && !span_starts(token.text, "{");
        bool ends_line = lacks_braces && span_starts(token.text, ";");
        print(to, lacks_braces && !ends_line ? " {" : "");
        bool is_foreign = letters && token.kind == PGN_WORD && token.text.size > 2;
        print_wrapped(to, &column,
                      is_foreign ? move_in_english(token.text, letters, room) : token.text);
        print(to, ends_line ? "\n" : lacks_braces ? "}" : "");
        column = ends_line ? 0 : column;
    }
    print_wrapped(to, &column, span_of(result_text(result)));
    print(to, "\n\n");
}

/* Leaves the tree empty unless the game's copies add something to it. */
static void merge_copies(move_tree *to, const record *of) {
    reader *in = reader_of(of);
    const board *start = of->game.whole->start;
    uint32_t first = tree_add_start(to, start);
    in->other_room.size = 0;
    game_append_script(of, &in->other_room);
    tree_add_script(to, first, start, buffer_span(&in->other_room), RESULT_UNKNOWN);
    size_t own_size = tree_size(to) + to->text_count;
    for (span left = buffer_span(&in->filled_scripts); left.size && !in->filled_scripts.failed;)
        tree_add_script(to, first, start, listed_value(column_list_take(&left)), RESULT_UNKNOWN);
    if (tree_size(to) + to->text_count == own_size)
        tree_clear(to);
}

static write_outcome print_whole(printer *to, const record *of, const write_options *options,
                                 const move_tree *merged, buffer *tags) {
    const reader *in = reader_of(of);
    bool has_text =
        in->layout->form == &PGN_READER && !options->cuts_games && !in->options->letters;
    if (has_text && !options->is_filled && !tree_size(merged)) {
        print_span(to, span_trim(of->raw));
        print(to, span_ends(of->raw, "\r\n") ? "\r\n\r\n" : "\n\n");
        return WRITTEN;
    }
    whole_game whole = *of->game.whole;
    bool is_cut = options->cuts_games && whole.is_cut;
    whole.result = is_cut               ? RESULT_UNKNOWN
                   : options->is_filled ? record_fields(of)->result
                                        : whole.result;
    gather_tags(of, options, is_cut, tags);
    if (tags->failed)
        return WRITTEN;
    if (!has_text && !tree_size(merged) && (!whole.annotation || options->cuts_games)) {
        print_game(to, buffer_span(tags), &whole, options->castling, NULL);
        return WRITTEN;
    }
    print_heading(to, buffer_span(tags), whole.start, whole.result, options->castling);
    if (tree_size(merged)) {
        tree_write_moves(&(tree_writer){to, merged}, BUFFER_ITEMS(tree_start, &merged->starts),
                         whole.result);
        return WRITTEN;
    }
    if (!has_text) {
        print_words(to, in->game->words, in->options->letters, whole.result);
        return WRITTEN;
    }
    span moves = span_trim(tags_skip(&in->tags, of->raw));
    bool is_open = span_ends(moves, "*");
    print_span(to, span_head(moves, moves.size - is_open));
    print(to, is_open ? result_text(whole.result) : "");
    print(to, "\n\n");
    return WRITTEN;
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    buffer *tags = &reader_of(of)->tags_room;
    tags->size = 0;
    if (!of->game.whole || options->reading->take == TAKE_ALL) {
        print_position(to, of, options, tags);
        return WRITTEN;
    }
    failure error = {0};
    move_tree merged = {&error, UNLIMITED};
    if (reader_of(of)->filled_scripts.size)
        merge_copies(&merged, of);
    write_outcome outcome = print_whole(to, of, options, &merged, tags);
    to->text.failed |= failed(&error);
    tree_free(&merged);
    return outcome;
}

const form_writer PGN_WRITER = {.keeps_games = true,
                                .rounds_results = true,
                                .own_columns = "FEN SetUp Result",
                                .meaningful_columns = "Variant",
                                .encode = encode};
