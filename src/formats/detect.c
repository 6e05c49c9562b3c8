/* Tells a source's form from its start. */
#include "formats/line_text.h"
#include "io/inputs.h"

#define BINARY_SAMPLE (4 * KIB)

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

/* Leaves `shape` alone unless the form fits better than `*best`. */
static void offer(const form_reader *to, const source_start *start, layout *shape, fit *best) {
    layout tried = {.form = to};
    fit found = to->probe(start, &tried);
    if (found <= *best) {
        layout_free(&tried);
        return;
    }
    layout_free(shape);
    *shape = tried;
    *best = found;
}

bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error) {
    *shape = (layout){0};
    if (!check_is_text(sample, name, error))
        return false;
    size_t mark = span_starts(sample, UTF8_BOM) ? 3 : 0;
    source_start start = {span_from(sample, mark), {0}, name, options, options->from, error};
    span left = start.sample;
    start.content = span_between(take_content_line(&left).data, span_end(sample));
    const char *wanted = start.content.size ? options->from : "lines";
    fit best = FITS_NOT;
    for (size_t i = 0; form_at(i) && best != FITS_SURELY && !failed(error); i++)
        if (!wanted || strcmp(wanted, form_at(i)->name) == 0)
            offer(form_at(i)->reader, &start, shape, &best);
    shape->is_empty = !start.content.size;
    shape->preamble += mark;
    shape->play = options->has_play ? options->play : shape->has_puzzles ? 1 : UNLIMITED;
    return !failed(error);
}

void layout_free(layout *freed) {
    buffer_free(&freed->names);
}
