/* A group for people to read in a terminal. */
#include "report/abridge.h"
#include "report/group.h"

#define SPELLINGS_SHOWN 50
#define PLACES_SHOWN 10
#define FOR_ALL "--format json lists all"

void print_differences(printer *to, unsigned differs, const char *quote, const char *separator) {
    for (unsigned bit = 0; differs; bit++, differs >>= 1) {
        if (!(differs & 1))
            continue;
        print_span(to, span_of(quote));
        print_span(to, span_of(fendex_difference_name(bit)));
        print_span(to, span_of(quote));
        print_span(to, span_of(differs > 1 ? separator : ""));
    }
}

void text_place(printer *to, const place_list *places) {
    const fendex_place *place = &places->place;
    print(to, "          ");
    print_visible(to, span_of(place->source));
    print(to, ":");
    print_number(to, place->line);
    if (place->game) {
        print(to, " (game ");
        print_number(to, place->game);
        print(to, ", ply ");
        print_number(to, place->ply);
        print(to, ")");
    } else if (place->played) {
        print(to, " (after its moves)");
    }
    if (place->label.size) {
        print(to, "  ");
        print_visible(to, place->label);
    }
    for (span notes = places->notes; notes.size;) {
        note_kind kind;
        span value = note_take(&notes, &kind);
        if (kind > NOTE_COLUMN)
            continue;
        print(to, "   ");
        print_visible(to, kind == NOTE_COLUMN ? note_take_column_name(&value)
                                              : span_of(note_name(kind)));
        print(to, ": ");
        print_visible(to, value);
    }
    print(to, "\n");
}

void text_rest(printer *to, int indent, uint64_t count, const char *noun, const char *advice) {
    print_format(to, "%*s... and ", indent, "");
    print_count(to, count, 0);
    print_format(to, " more %s%s (%s)\n", noun, count == 1 ? "" : "s", advice);
}

static void print_spelling(printer *to, const fendex_spelling *spelling) {
    print_count(to, spelling->count, 5);
    print(to, " x ");
    print_visible(to, spelling->fen);
    if (spelling->differs)
        print(to, "   differs: ");
    print_differences(to, spelling->differs, "", ", ");
    print(to, "\n");
}

void text_heading(printer *to, const fendex_position *position, const report_style *style) {
    print_visible(to, span_of(position->key));
    print(to, "   (");
    print_counted(to, position->count, style->noun);
    print(to, ", id ");
    print_id(to, position->id);
    print(to, ")\n");
}

void text_places(printer *to, place_list *places, const report_style *style) {
    abridgement shown = {SPELLINGS_SHOWN, PLACES_SHOWN};
    uint64_t records_left_out = 0;
    text_disagreement(to, places->disagreement);
    while (place_list_next(places)) {
        to_show show = abridge(&shown, places);
        if (show.spelling)
            print_spelling(to, &places->spelling);
        if (show.place)
            text_place(to, places);
        uint64_t count = places->spelling.count;
        if (places->number + 1 == count && shown.shows_spelling && shown.places_shown < count)
            text_rest(to, 10, count - shown.places_shown, "place", FOR_ALL);
        records_left_out += places->number + 1 == count && !shown.shows_spelling ? count : 0;
        printer_relieve(to);
    }
    if (records_left_out)
        text_rest(to, 4, records_left_out, style->noun, FOR_ALL);
}
