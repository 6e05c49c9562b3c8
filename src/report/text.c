/* A group for people to read in a terminal. */
#include "query/notes.h"
#include "report/abridge.h"
#include "report/group.h"

#define SPELLINGS_SHOWN 50
#define PLACES_SHOWN 10

void text_place(printer *to, const fendex_place *place, span notes) {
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
    while (notes.size) {
        note_kind kind;
        span value = note_take(&notes, &kind);
        print_format(to, "   %s: ", note_name(kind));
        print_visible(to, value);
    }
    print(to, "\n");
}

static void print_rest(printer *to, const char *indent, uint64_t count, const char *noun) {
    print_format(to, "%s... and ", indent);
    print_count(to, count, 0);
    print_format(to, " more %s%s (--format json lists all)\n", noun, count == 1 ? "" : "s");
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
    abridgement shown = abridge_to(SPELLINGS_SHOWN, PLACES_SHOWN);
    while (place_list_next(places)) {
        to_show show = abridge(&shown, &places->spelling, &places->place, places->number);
        if (show.spelling)
            print_spelling(to, &places->spelling);
        if (show.place)
            text_place(to, &places->place, places->notes);
        if (show.places_left_out)
            print_rest(to, "          ", show.places_left_out, "place");
        printer_relieve(to);
    }
    if (shown.records_left_out)
        print_rest(to, "    ", shown.records_left_out, style->noun);
}
