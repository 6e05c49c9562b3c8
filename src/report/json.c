/* A group as one JSON object. */
#include "base/text.h"
#include "report/group.h"

/* More than the names and numbers that one step writes. */
#define MEMBERS_MOST 128

static ALWAYS_INLINE char *put(char *to, const char *text) {
    return span_copy(to, span_of(text));
}

static void print_source(printer *to, const char *source, json_source *last) {
    size_t start = to->text.size;
    print(to, "\"source\":");
    print_json_string(to, span_of(source));
    span printed = span_from(buffer_span(&to->text), start);
    if (printed.size <= sizeof last->member) {
        last->name = source;
        last->size = (size_t)(span_copy(last->member, printed) - last->member);
    }
}

static void print_notes(printer *to, span notes) {
    static const char *const OF_GAMES[] = {
        [NOTE_ANNOTATION] = "annotation", [NOTE_IMAGE] = "image", [NOTE_LAST_FEN] = "last_fen"};
    bool has_columns = false; /* they come last */
    while (notes.size) {
        note_kind kind;
        span value = note_take(&notes, &kind);
        print(to, kind == NOTE_COLUMN && !has_columns ? ",\"columns\":{" : ",");
        has_columns = kind == NOTE_COLUMN;
        print_json_string(to, has_columns
                                  ? note_take_column_name(&value)
                                  : span_of(kind > NOTE_COLUMN ? OF_GAMES[kind] : note_name(kind)));
        print(to, ":");
        if (kind == NOTE_PLIES || kind == NOTE_ANNOTATION)
            print_span(to, value);
        else
            print_json_string(to, value);
    }
    print(to, has_columns ? "}" : "");
}

static ALWAYS_INLINE void print_place(printer *to, const place_list *places, json_source *last) {
    const fendex_place *place = &places->place;
    bool is_last_source = place->source == last->name;
    if (!is_last_source)
        print_source(to, place->source, last);
    char *at = buffer_reserve(&to->text, sizeof last->member + MEMBERS_MOST);
    if (!at)
        return;
    if (is_last_source)
        at = span_copy(at, (span){last->member, last->size});
    at = put(text_write_count(put(at, ",\"line\":"), place->line), ",\"label\":");
    buffer_end_at(&to->text, place->label.size ? at : put(at, "null"));
    if (place->label.size)
        print_json_string(to, place->label);
    if (place->game) {
        print(to, ",\"game\":");
        print_number(to, place->game);
        print(to, ",\"ply\":");
        print_number(to, place->ply);
    }
    if (place->played && !place->ply)
        print(to, ",\"played\":true");
    if (places->notes.size)
        print_notes(to, places->notes);
}

void json_place_members(printer *to, const place_list *places) {
    print_place(to, places, &(json_source){0});
}

static ALWAYS_INLINE void start_spelling(printer *to, const fendex_spelling *spelling,
                                         bool needs_no_escape) {
    print(to, "{\"fen\":");
    if (!needs_no_escape)
        print_json_string(to, spelling->fen);
    char *at = buffer_reserve(&to->text, spelling->fen.size + MEMBERS_MOST);
    if (!at)
        return;
    if (needs_no_escape)
        at = put(span_copy(put(at, "\""), spelling->fen), "\"");
    at = put(text_write_count(put(at, ",\"count\":"), spelling->count), ",\"differs\":[");
    bool is_usual = spelling->differs == FENDEX_DIFFERS_CLOCKS;
    buffer_end_at(&to->text, is_usual ? put(at, "\"clocks\"") : at);
    if (spelling->differs && !is_usual)
        print_differences(to, spelling->differs, "\"", ",");
    print(to, "],\"at\":[{");
}

static ALWAYS_INLINE void print_members(printer *to, const fendex_position *position,
                                        place_list *places, json_source *last, place_test *keeps,
                                        void *context) {
    print(to, "\"id\":\"");
    print_id(to, position->id);
    print(to, "\",\"key\":");
    size_t key_start = to->text.size;
    print_json_string(to, (span){places->key, places->key_size});
    bool is_plain_key = to->text.size - key_start == places->key_size + 2;
    print(to, ",\"count\":");
    print_number(to, position->count);
    if (places->disagreement)
        json_disagreement(to, places->disagreement);
    print(to, ",\"spellings\":[");
    bool has_any = false;
    for (bool is_in_spelling = false; place_list_next(places);) {
        is_in_spelling &= places->number > 0;
        if (keeps && !keeps(context, places))
            continue;
        if (is_in_spelling) {
            print(to, "},{");
        } else {
            if (has_any)
                print(to, "}]},");
            start_spelling(to, &places->spelling, is_plain_key && places->is_tidy);
        }
        print_place(to, places, last);
        printer_relieve(to);
        has_any = is_in_spelling = true;
    }
    if (has_any)
        print(to, "}]}");
    print(to, "]");
}

void json_group_members(printer *to, const fendex_position *position, place_list *places,
                        json_source *last) {
    print_members(to, position, places, last, NULL, NULL);
}

void json_abridged_members(printer *to, const fendex_position *position, place_list *places,
                           place_test *keeps, void *context) {
    print_members(to, position, places, &(json_source){0}, keeps, context);
}
