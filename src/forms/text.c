/* Every FEN anywhere in prose. Its label is the rest of its line, or else the nearest line of text
 * above. */
#include "forms/line_text.h"
#include "forms/reader.h"

#define LABEL_MAX KIB

typedef struct FORM_STATE {
    uint8_t size;
    char text[sizeof((chunk_place *)0)->own - 1];
} title;

static bool says_something(span text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_letter(text.data[i]) || is_digit(text.data[i]) || (text.data[i] & 0x80))
            return !text_is_any(text, "fen epd");
    return false;
}

static span without_frame(span text) {
    static const char FRAME[] = " \t|`*_:;,.\"'#>=-";
    while (text.size && is_one_of(text.data[0], FRAME) &&
           !(text.size > 1 && text.data[0] == '-' && is_digit(text.data[1])))
        text = span_from(text, 1);
    while (text.size && is_one_of(text.data[text.size - 1], FRAME))
        text.size--;
    return text;
}

/* Quick enough for the cut, and never true for a line with a FEN. */
static bool take_title(span line, title *into) {
    size_t slashes = 0;
    for (size_t i = 0; i < line.size && slashes < 6; i++)
        slashes += line.data[i] == '/' || line.data[i] == '%';
    line = without_frame(line);
    if (slashes == 6 || !says_something(line) || text_is_any(line, "pgn text"))
        return false;
    into->size = (uint8_t)(span_copy(into->text, text_head(line, sizeof into->text)) - into->text);
    return true;
}

static size_t cut_lines(const layout *shape, span text, bool give_up, chunk_place *place) {
    size_t size = cut_at_line(shape, text, give_up, place);
    for (size_t end = size, begin; end; end = begin - (begin > 0)) {
        for (begin = end; begin && !is_line_end(text.data[begin - 1]);)
            begin--;
        if (take_title((span){text.data + begin, end - begin}, OWN(title, place)))
            break;
    }
    return size;
}

static void add_to_label(buffer *label, span part) {
    part = without_frame(part);
    if (!says_something(part) || label->size >= LABEL_MAX)
        return;
    buffer_append(label, span_of(label->size ? " " : ""));
    buffer_append(label, text_head(part, LABEL_MAX));
}

/* Fills `items` with the line's FENs, and returns its label. */
static span find_fens(reader *in, span line) {
    in->items.size = in->label_room.size = 0;
    for (span placement; (placement = prose_find_placement(line)).size;) {
        span found = prose_take_fen(span_between(placement.data, span_end(line)), placement.size);
        BUFFER_PUSH(&in->items, &found);
        add_to_label(&in->label_room, span_between(line.data, found.data));
        line = span_after(line, found);
    }
    if (in->items.size)
        add_to_label(&in->label_room, line);
    return buffer_span(&in->label_room);
}

static span without_plus_signs(span text, buffer *room) {
    if (!span_find(text, '+'))
        return text;
    text = buffer_assign(room, text);
    for (size_t i = 0; i < text.size; i++)
        room->data[i] = (char)(text.data[i] == '+' ? ' ' : text.data[i]);
    return text;
}

/* A FEN that shares its line with others is a record by itself. */
static void read_line(reader *in, span raw, span line, uint64_t number, const title *above) {
    span decoded = prose_decode(line, &in->other_room);
    span label = find_fens(in, decoded);
    label = label.size ? label : (span){above->text, above->size};
    size_t count = BUFFER_COUNT(span, &in->items);
    const char *passed = decoded.data;
    for (size_t i = 0; i < count; i++) {
        span found = BUFFER_ITEMS(span, &in->items)[i];
        span original = found;
        if (decoded.data != line.data) {
            line = span_between(prose_encoded_place(line, (size_t)(found.data - passed)),
                                span_end(line));
            original = span_between(line.data, prose_encoded_place(line, found.size));
            passed = found.data;
        }
        record read = {.raw = count == 1 ? raw : original, .line = number, .escaped = original};
        span rest;
        read.label = in->options->no_labels ? span_of("") : label;
        if (reader_identify(in, &read, without_plus_signs(found, &in->fen_room), (span){0}, &rest))
            reader_accept(in, &read);
    }
}

static void read_lines(reader *in, const chunk *claimed) {
    title above = *OWN(const title, &claimed->place);
    span text = claimed->text;
    for (uint64_t number = claimed->place.line; text.size && !in->has_enough; number++) {
        span raw;
        span line = take_raw_line(in->options->simd, &text, &raw);
        if (!take_title(line, &above))
            read_line(in, raw, line, number, &above);
    }
}

static fit probe(const source_start *start, layout *shape) {
    shape->label_is_name = true;
    shape->is_guessed = !start->is_named;
    buffer room = {0};
    bool has_fen = prose_find_placement(prose_decode(start->sample, &room)).size;
    buffer_ok(&room, start->error);
    buffer_free(&room);
    return start->is_named ? FITS_SURELY : has_fen ? FITS_AS_PROSE : FITS_NOT;
}

const form_reader TEXT_READER = {.description = "text",
                                 .traits = FORM_HAS_NO_SLICES,
                                 .probe = probe,
                                 .cut = cut_lines,
                                 .read = read_lines,
                                 .skip = skip_one_line,
                                 .details = {.escaped_place = prose_encoded_place}};
