/* Tells a source's form from its start. */
#include "chess/fen_text.h"
#include "chess/placement.h"
#include "formats/csv/layout.h"
#include "formats/json/members.h"
#include "formats/pgn/lexer.h"
#include "io/inputs.h"

#define BINARY_SAMPLE (4 * KIB)
#define LINES_SAMPLED 50

const char *puzzle_id_name(span name) {
    static const char *const NAMES[] = {"PuzzleId", "Puzzle_Id", "Puzzle Id", "Puzzle-Id"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (span_is(name, NAMES[i]))
            return NAMES[i];
    return NULL;
}

static bool check_is_text(span sample, const char *name, failure *error) {
    span head = span_head(sample, BINARY_SAMPLE);
    size_t controls = 0;
    size_t alternating = 0;
    for (size_t i = 0; i < head.size; i++) {
        controls += (unsigned char)head.data[i] < ' ' && !is_space(head.data[i]);
        alternating += i > 0 && (head.data[i] == 0) != (head.data[i - 1] == 0);
    }
    if (span_starts(head, "\xFF\xFE") || span_starts(head, "\xFE\xFF") ||
        (head.size > 4 && alternating * 5 > head.size * 4))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is UTF-16 text; save it as UTF-8, or convert it with "
                    "iconv -f UTF-16 -t UTF-8",
                    name);
    if (span_starts(head, SQLITE_MAGIC))
        return fail_is_database(error, name);
    if (head.size > 262 && span_starts(span_from(head, 257), "ustar"))
        return fail(error, FENDEX_BAD_INPUT, "%s is a tar archive; unpack it and name the folder",
                    name);
    if (controls >= 4 && controls * 20 > head.size)
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is binary, not text; export it as FEN lines, CSV, JSON or PGN", name);
    return true;
}

/* Takes the next line that holds something; empty at the end. */
static span take_content_line(span *text) {
    while (text->size) {
        span line = text_take_line(text);
        if (!is_blank_or_comment(line))
            return skip_gaps(line);
    }
    return *text;
}

static span first_line(span text) {
    return text_take_line(&text);
}

static bool starts_json(span text) {
    if (!span_starts(text, "{") && !span_starts(text, "["))
        return false;
    span inside = span_trim(span_head(span_from(text, 1), KIB));
    return !inside.size || is_one_of(inside.data[0], text.data[0] == '{' ? "\"}" : "\"{[]/#") ||
           (text.data[0] == '[' && (is_digit(inside.data[0]) || span_starts(inside, "null")));
}

static bool starts_movetext(span line) {
    board start = board_start();
    uint64_t played;
    problem found;
    return span_starts(line, "1.") && moves_play(&start, line, 1, &played, &found) && played;
}

static bool looks_like_pgn(span text) {
    for (int lines = 0; text.size && lines < LINES_SAMPLED; lines++) {
        span line = take_content_line(&text);
        if (pgn_starts_tag(line) || starts_movetext(line))
            return true;
        if (span_find(line, '/') && starts_like_placement(line))
            return false;
    }
    return false;
}

static bool looks_like_plain(span text) {
    span first = take_content_line(&text);
    span second = take_content_line(&text);
    return span_is(text_take_word(&first), "fen") &&
           text_is_any(text_take_word(&second), "move score ply result e");
}

/* Whether a comma or tab directly follows the first FEN that can be read. */
static bool fen_starts_row(span text) {
    for (int lines = 0; text.size && lines < LINES_SAMPLED; lines++) {
        span line = take_content_line(&text);
        fen parsed;
        problem found;
        if (!fen_parse(line, true, &parsed, &found))
            continue;
        /* Numbers after a tab are cells, not clocks, unless tabs separate the fields too. */
        const char *end =
            span_find(fen_without_clocks(&parsed), '\t') ? NULL : span_find(parsed.spelling, '\t');
        return end || span_starts(parsed.rest, ",") ||
               (span_starts(parsed.rest, "\t") && span_trim(parsed.rest).size);
    }
    return false;
}

static bool is_number(const char *option) {
    return option && is_digit(option[0]);
}

static bool detect_form(span sample, span content, const char *name, const read_options *options,
                        layout *shape, failure *error) {
    const char *from = options->from;
    bool wants_table =
        from ? strcmp(from, "csv") == 0 : options->moves || is_number(options->column);
    if (from ? strcmp(from, "json") == 0 : starts_json(content)) {
        json_detect(content, options, shape);
    } else if (from ? strcmp(from, "plain") == 0 : looks_like_plain(content)) {
        shape->form = &PLAIN_FORM;
    } else if (from ? strcmp(from, "pgn") == 0 : pgn_starts_tag(content)) {
        shape->form = &PGN_FORM;
    } else if (from || wants_table) {
        return !wants_table || csv_detect(sample, name, options, true, shape, error);
    } else if (starts_like_placement(first_line(content))) {
        return !fen_starts_row(content) || csv_detect(sample, name, options, true, shape, error);
    } else {
        if (!csv_detect(sample, name, options, false, shape, error))
            return false;
        if (shape->form == &LINES_FORM && looks_like_pgn(content))
            shape->form = &PGN_FORM;
    }
    return true;
}

bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error) {
    *shape = (layout){.form = &LINES_FORM, .preamble = span_starts(sample, UTF8_BOM) ? 3 : 0};
    if (!check_is_text(sample, name, error))
        return false;
    sample = span_from(sample, shape->preamble);
    span left = sample;
    span content = span_between(take_content_line(&left).data, span_end(sample));
    shape->is_empty = !content.size;
    if (!shape->is_empty && !detect_form(sample, content, name, options, shape, error))
        return false;
    shape->play = options->has_play ? options->play : shape->has_puzzles ? 1 : UNLIMITED;
    return true;
}
