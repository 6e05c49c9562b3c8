/* A group as one JSON object. */
#include "query/notes.h"
#include "report/group.h"

void json_place_members(printer *to, const fendex_place *place, span notes) {
    print(to, "\"source\":");
    print_json_string(to, span_of(place->source));
    print(to, ",\"line\":");
    print_number(to, place->line);
    print(to, ",\"label\":");
    if (place->label.size)
        print_json_string(to, place->label);
    else
        print(to, "null");
    if (place->game) {
        print(to, ",\"game\":");
        print_number(to, place->game);
        print(to, ",\"ply\":");
        print_number(to, place->ply);
    }
    while (notes.size) {
        note_kind kind;
        span value = note_take(&notes, &kind);
        print_format(to, ",\"%s\":", note_name(kind));
        if (kind == NOTE_PLIES)
            print_span(to, value);
        else
            print_json_string(to, value);
    }
}

static void start_spelling(printer *to, const fendex_spelling *spelling) {
    print(to, "{\"fen\":");
    print_json_string(to, spelling->fen);
    print(to, ",\"count\":");
    print_number(to, spelling->count);
    print(to, ",\"differs\":[");
    print_differences(to, spelling->differs, "\"", ",");
    print(to, "],\"at\":[{");
}

void json_group_members(printer *to, const fendex_position *position, place_list *places) {
    print(to, "\"id\":\"");
    print_id(to, position->id);
    print(to, "\",\"key\":");
    print_json_string(to, span_of(position->key));
    print(to, ",\"count\":");
    print_number(to, position->count);
    print(to, ",\"spellings\":[");
    bool has_any = false;
    for (; place_list_next(places); has_any = true) {
        if (places->number > 0) {
            print(to, "},{");
        } else {
            if (has_any)
                print(to, "}]},");
            start_spelling(to, &places->spelling);
        }
        json_place_members(to, &places->place, places->notes);
        printer_relieve(to);
    }
    if (has_any)
        print(to, "}]}");
    print(to, "]");
}
