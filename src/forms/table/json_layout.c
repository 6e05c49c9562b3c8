
#include "chess/fen_text.h"
#include "forms/line_text.h"
#include "forms/pgn/game.h"
#include "forms/table/chooser.h"
#include "forms/table/json_members.h"

#define LINES_SAMPLED 20
#define MEMBERS_SAMPLED 4000

static bool starts_json(span text) {
    if ((!span_starts(text, "{") && !span_starts(text, "[")) || pgn_starts_tag(text))
        return false;
    span inside = span_trim(span_head(span_from(text, 1), KIB));
    return !inside.size || is_one_of(inside.data[0], text.data[0] == '{' ? "\"}" : "\"{[]/#") ||
           (text.data[0] == '[' && (is_digit(inside.data[0]) || span_starts(inside, "null")));
}

/* What the first value is made of. */
typedef struct {
    seen_names names;
    size_t fen_members;
    size_t moves_members; /* as --moves names them */
    bool has_own_moves;   /* outside any list */
    bool fills_one_line;
} survey;

static survey survey_start(span sample, const char *fen_member, const read_options *options) {
    survey seen = {0};
    json_state state = {0};
    span left = sample;
    json_token token;
    do {
        token = json_next(&state, &left);
        bool is_name = token.kind == JSON_NAME;
        if (is_name)
            names_note(&seen.names, token.text);
        seen.fen_members += is_name && span_is(token.text, fen_member);
        if (is_name && options->moves && span_is(token.text, options->moves)) {
            seen.moves_members++;
            seen.has_own_moves = state.depth < 64 && state.in_object[0] % (1ULL << state.depth) ==
                                                         (1ULL << state.depth) - 1;
        }
    } while (token.kind != JSON_END && state.depth);
    span value = span_between(sample.data, left.data);
    seen.fills_one_line = !state.depth && !span_find(value, '\n') && !span_find(value, '\r');
    return seen;
}

static bool is_json_lines(span sample, const survey *first) {
    size_t lines = 0;
    size_t objects = 0;
    for (span text = sample; text.size && lines < LINES_SAMPLED;) {
        span line = span_trim(text_take_line(&text));
        lines += !is_blank_or_comment(line);
        objects += span_starts(line, "{") && span_ends(line, "}");
    }
    if (!span_starts(sample, "{") || span_trim(first_line(sample)).size == 1)
        return false;
    if (lines > 1)
        return first->fills_one_line || objects * 2 >= lines;
    return first->fills_one_line &&
           (first->moves_members ? first->moves_members == 1 && first->has_own_moves
                                 : first->fen_members == 1);
}

static void survey_members(const source_start *start, layout *shape) {
    json_layout *own = OWN(json_layout, shape);
    json_members_walk walk = {.left = start->content, .state = {.lax = true}};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        shape->has_variants |= text_is_any(name, VARIANT_NAMES) && is_variant_name(token.text);
        if (!own->moves_member && text_is_any(name, MOVES_NAMES))
            shape->cure = GAMES_CURE;
    }
    if (own->label_member)
        label_note_part(&shape->labels, 1, role_of(span_of(own->label_member), start->options));
    cell_name_set(&shape->map.played_name, span_of(own->moves_member ? own->moves_member : ""));
}

/* As in a table: the member called `fen` or `epd`, or else the one that holds FENs. Its name goes
 * to the layout's `names`. Returns the name of a second one that holds FENs, where nothing decides.
 */
static span find_fen_member(const source_start *start, layout *shape) {
    json_members_walk walk = {.left = start->content, .state = {.lax = true}};
    span found = {0};
    span rival = {0};
    span name;
    json_token token;
    for (size_t i = 0; i < MEMBERS_SAMPLED && !span_is(found, "fen") &&
                       (token = json_next_member(&walk, &name)).kind != JSON_END;
         i++) {
        if (text_is_any(name, FEN_NAMES))
            found = name;
        else if (token.kind == JSON_STRING && !span_equal(name, found) &&
                 starts_like_placement(json_unescape(span_head(token.text, 256), &shape->names)))
            *(found.size ? &rival : &found) = name;
    }
    buffer room = {0};
    shape->names.size = 0;
    append_terminated(&shape->names, found.size && !span_is(found, "fen")
                                         ? json_unescape(found, &room)
                                         : span_of("fen"));
    if (buffer_ok(&room, start->error) && buffer_ok(&shape->names, start->error))
        OWN(json_layout, shape)->fen_member = shape->names.data;
    buffer_free(&room);
    return text_is_any(found, FEN_NAMES) ? (span){0} : rival;
}

/* A file of one such line is a document. */
static bool has_several_fens(span line) {
    span first = prose_find_placement(line);
    return first.size && prose_find_placement(span_after(line, first)).size;
}

/* As `convert` writes them. */
static bool has_written_members(span text) {
    span line = first_line(text);
    return span_starts(line, "{\"fen\":") && memmem(line.data, line.size, ",\"move\":", 8) &&
           memmem(line.data, line.size, ",\"label\":", 9) &&
           !memmem(line.data, line.size, "\"id\":", 5);
}

fit json_probe(const source_start *start, layout *shape) {
    bool wants_lines = shape->form == &JSON_LINES_READER;
    const read_options *options = start->options;
    if (!start->is_named && !starts_json(start->content))
        return FITS_NOT;
    json_layout *own = OWN(json_layout, shape);
    own->fen_member = options->column ? options->column : "fen";
    survey first = survey_start(start->content, own->fen_member, options);
    span rival = {0};
    if (!first.fen_members && !options->column && !options->moves) {
        rival = find_fen_member(start, shape);
        if (!has_several_fens(first_line(start->content)))
            first = survey_start(start->content, own->fen_member, options);
    }
    bool are_lines_named = start->is_named && strcmp(options->from, "jsonl") == 0;
    if (!are_lines_named && is_json_lines(start->content, &first) != wants_lines)
        return FITS_NOT;
    if (wants_lines && rival.size)
        fail(start->error, FENDEX_BAD_INPUT,
             "%s has FENs in the members '%s' and '%s'; pick one with --column", start->name,
             excerpt_of(span_of(own->fen_member)).text, excerpt_of(rival).text);
    chosen_columns chosen = choose_columns(&first.names, options->moves, options);
    shape->has_puzzles = names_puzzles(&first.names);
    if (!chosen.label)
        chosen.label = has_written_members(start->content) ? "label" : "id";
    own->label_member = options->no_labels ? NULL : chosen.label;
    own->moves_member = chosen.moves;
    own->seeks_start = options->moves && !options->column;
    if (first.fen_members && (wants_lines || !shape->names.size))
        cell_name_set(&shape->map.fen_name, span_of(own->fen_member));
    survey_members(start, shape);
    shape->label_is_name = true;
    shape->has_games = options->has_take && own->moves_member;
    return FITS_SURELY;
}
