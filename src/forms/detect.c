/* Tells a source's form from its start. */
#include "forms/field_map.h"
#include "forms/line_text.h"
#include "io/inputs.h"

#define BINARY_SAMPLE (4 * KIB)
#define NAMES_SOUGHT (16 * KIB)

/* Files that are known by their start, and hold no records that can be read here. */
static bool refuse_known(span head, const char *name, failure *error) {
    if (span_starts(head, SQLITE_MAGIC))
        return fail_is_database(error, name);
    if (span_starts(head, PARQUET_MAGIC))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is Parquet, which the Python package reads from a plain file: run the same "
                    "command with python -m fendex",
                    name);
    if (head.size > 262 && span_starts(span_from(head, 257), "ustar"))
        return fail(error, FENDEX_BAD_INPUT, "%s is a tar archive; unpack it and name the folder",
                    name);
    return true;
}

/* Whether the bytes between two FENs are numbers and lengths, and no text. Text may have control
 * characters as separators and for colour, and NULs at the end of a line. */
static bool is_binary_gap(span gap) {
    if (gap.size && is_line_end(span_end(gap)[-1]))
        return false;
    if (gap.size <= 4 && !span_find(gap, '\n') && !text_is_utf8(gap))
        return true;
    while (gap.size) {
        span line = text_take_line(&gap);
        while (gap.size && line.size && !line.data[line.size - 1])
            line.size--;
        for (size_t i = 0; i < line.size; i++)
            if ((unsigned char)line.data[i] < 0x1A && !is_space(line.data[i]) &&
                !is_one_of(line.data[i], "\x01\a\b"))
                return true;
    }
    return false;
}

/* Such a file is mostly text, by the count of its bytes. */
static bool holds_fens_in_binary(span head) {
    size_t gaps = 0;
    size_t binary_gaps = 0;
    const char *end = span_end(head);
    for (span found; (found = prose_find_placement(head)).size; gaps++) {
        binary_gaps += is_binary_gap(span_between(head.data, found.data));
        head =
            span_between(span_end(prose_take_fen(span_between(found.data, end), found.size)), end);
    }
    return binary_gaps >= 2 && 2 * binary_gaps >= gaps;
}

static bool check_is_text(span head, const char *name, bool is_named, failure *error) {
    while (head.size > 16 && !head.data[head.size - 1])
        head.size--;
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
    if ((controls >= 4 && controls * 20 > head.size) || (!is_named && holds_fens_in_binary(head)))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is binary, and its start fits none of binpack, sfbin, marlin, viri and "
                    "bullet; if it is one of them, --from shows where it is damaged",
                    name);
    return true;
}

/* Leaves `shape` alone unless the form fits better than `*best`. */
static void offer(const form_reader *to, const source_start *start, layout *shape, fit *best) {
    layout tried = {.form = to, .map = field_map_new()};
    fit found = to->probe(start, &tried);
    if (found && found == *best && (to->traits & FORM_IS_BINARY))
        fail(start->error, FENDEX_BAD_INPUT, "%s could be %s or %s; name its form with --from",
             start->name, shape->form->description, to->description);
    if (found <= *best) {
        layout_free(&tried);
        return;
    }
    layout_free(shape);
    *shape = tried;
    *best = found;
}

/* Text goes to the first form that is sure. A binary form must be the only one that fits. */
static bool offer_all(const source_start *start, const char *wanted, bool are_binary,
                      layout *shape) {
    fit best = FITS_NOT;
    for (size_t i = 0; form_at(i) && (are_binary || best != FITS_SURELY) && !failed(start->error);
         i++) {
        const form *each = form_at(i);
        if (each->reader && are_binary == ((each->reader->traits & FORM_IS_BINARY) != 0) &&
            (wanted ? strcmp(wanted, each->name) == 0 : !each->is_alias))
            offer(each->reader, start, shape, &best);
    }
    return best != FITS_NOT;
}

static bool names_openings(span header) {
    bool has_eco = false;
    bool has_name = false;
    while (header.size) {
        span cell = span_trim(text_take_part(&header, ",;|\t\""));
        has_eco |= span_is(cell, "eco");
        has_name |= span_is(cell, "name");
    }
    return has_eco && has_name;
}

static bool parts_names(char c) {
    return is_line_end(c) || is_one_of(c, "\",;|\t ");
}

static bool has_name_near_start(span text, const char *name) {
    size_t size = strlen(name);
    text = span_head(text, NAMES_SOUGHT);
    for (size_t i = 0; i + size < text.size; i++)
        if ((text.data[i] | ' ') == name[0] && span_is((span){text.data + i, size}, name) &&
            (!i || parts_names(text.data[i - 1])) && parts_names(text.data[i + size]))
            return true;
    return false;
}

/* Reads the start as a table with a column of moves under each name that it may have. */
static bool offer_with_moves(const source_start *start, layout *shape) {
    const read_options *given = start->options;
    read_options options = *given;
    if (!given->moves && starts_like_placement(start->content))
        return false;
    for (size_t i = 0; (options.moves = moves_name_at(i, given)); i++) {
        failure ignored = {0};
        source_start tried = *start;
        tried.options = &options;
        tried.error = given->moves ? start->error : &ignored;
        if (!given->moves && !has_name_near_start(start->content, options.moves))
            continue;
        bool fits = offer_all(&tried, given->from, false, shape) && !failed(tried.error);
        if (fits && shape->form->settle_rows) {
            chunk rows = {span_from(start->sample, shape->preamble), {.line = 1}};
            if (start->sample.size >= SAMPLE_MIN - 3)
                rows.text.size = shape->form->cut(shape, rows.text, false, &(chunk_place){0});
            fits = shape->form->settle_rows(shape, rows, given, options.moves, start->error);
        } else {
            fits &= given->moves != NULL;
        }
        if (fits)
            return true;
        if (failure_status(&ignored) == FENDEX_NO_MEMORY)
            fail_memory(start->error);
        layout_free(shape);
        *shape = (layout){0};
    }
    return false;
}

bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error) {
    *shape = (layout){.is_empty = !sample.size};
    span head = span_head(sample, BINARY_SAMPLE);
    source_start start = {sample, sample, name, options, options->from, error};
    if (!refuse_known(head, name, error))
        return false;
    if (sample.size && (options->from || span_find(head, '\0')) &&
        offer_all(&start, options->from, true, shape))
        return !failed(error);
    if (!check_is_text(head, name, options->from, error))
        return false;
    size_t mark = span_starts(sample, UTF8_BOM) ? 3 : 0;
    span left = start.sample = span_from(sample, mark);
    start.content = span_between(take_content_line(&left).data, span_end(sample));
    /* To prose, a comment is a line like any other. */
    bool is_empty = !start.content.size && !(options->from && strcmp(options->from, "text") == 0);
    if ((is_empty || !offer_with_moves(&start, shape)) &&
        !offer_all(&start, is_empty ? "lines" : options->from, false, shape))
        fail(error, FENDEX_BAD_INPUT, "%s is not %s", name, options->from);
    shape->is_empty = is_empty;
    shape->has_opening_names = names_openings(span_head(first_line(start.content), KIB));
    shape->preamble += mark;
    shape->labels.is_movers |= options->pov == POV_MOVER;
    return !failed(error);
}

void layout_free(layout *freed) {
    buffer_free(&freed->names);
}
