#include "cli/report.h"

#include "cli/abridge.h"

#define SPELLINGS_SHOWN 50
#define PLACES_SHOWN 10

typedef struct {
    printer *to;
    const fendex_position *position;
    uint64_t spellings;
    abridgement shown;
} listing;

void print_differences(printer *to, unsigned differs, const char *quote, const char *separator) {
    for (unsigned bit = 0; differs; bit++, differs >>= 1) {
        if (!(differs & 1))
            continue;
        print(to, quote);
        print(to, fendex_difference_name(bit));
        print(to, quote);
        print(to, differs > 1 ? separator : "");
    }
}

void key_squares(const char *key, char squares[64]) {
    memset(squares, '.', 64);
    for (size_t square = 0; *key && *key != ' ' && square < 64; key++) {
        if (*key >= '1' && *key <= '8')
            square += (size_t)(*key - '0');
        else if (strchr("KQRBNPkqrbnp", *key))
            squares[square++] = *key;
    }
}

static void print_place(printer *to, const fendex_place *place) {
    print(to, "          ");
    print_visible(to, text_of(place->source));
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
    print(to, place->label.size ? "  " : "");
    print_visible(to, place->label);
    print(to, "\n");
}

static void print_rest(printer *to, const char *indent, uint64_t count, const char *noun) {
    print_format(to, "%s... and ", indent);
    print_counted(to, count, noun);
    print(to, " (--format json lists all)\n");
}

static bool text_place(void *context, const fendex_spelling *spelling, const fendex_place *place,
                       uint64_t number) {
    listing *list = context;
    printer *to = list->to;
    to_show show = abridge(&list->shown, spelling, place, number);
    if (show.spelling) {
        print_count(to, spelling->count, 5);
        print(to, " x ");
        print_visible(to, spelling->fen);
        print(to, spelling->differs ? "   differs: " : "");
        print_differences(to, spelling->differs, "", ", ");
        print(to, "\n");
    }
    if (show.place)
        print_place(to, place);
    if (show.places_left_out)
        print_rest(to, "          ", show.places_left_out, "more place");
    return true;
}

void report_heading(printer *to, const fendex_position *position) {
    print_visible(to, text_of(position->key));
    print(to, "   (");
    print_counted(to, position->count, "record");
    print(to, ", id ");
    print_id(to, position->id);
    print(to, ")\n");
}

void report_text(printer *to, fendex_index *index, const fendex_position *position) {
    listing list = {.to = to,
                    .shown = {.spellings_most = SPELLINGS_SHOWN, .places_most = PLACES_SHOWN}};
    fendex_index_places(index, position, text_place, &list);
    if (list.shown.records_left_out)
        print_rest(to, "    ", list.shown.records_left_out, "more record");
}

static bool json_place(void *context, const fendex_spelling *spelling, const fendex_place *place,
                       uint64_t number) {
    listing *list = context;
    printer *to = list->to;
    if (number == 0) {
        print(to, list->spellings++ ? ",{\"fen\":" : "{\"fen\":");
        print_json_string(to, spelling->fen);
        print(to, ",\"count\":");
        print_number(to, spelling->count);
        print(to, ",\"differs\":[");
        print_differences(to, spelling->differs, "\"", ",");
        print(to, "],\"at\":[");
    }
    print(to, "{\"source\":");
    print_json_string(to, text_of(place->source));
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
    print(to, number + 1 < spelling->count ? "}," : "}]}");
    return true;
}

void report_json_members(printer *to, fendex_index *index, const fendex_position *position) {
    print(to, "\"id\":\"");
    print_id(to, position->id);
    print(to, "\",\"key\":");
    print_json_string(to, text_of(position->key));
    print(to, ",\"count\":");
    print_number(to, position->count);
    print(to, ",\"spellings\":[");
    fendex_index_places(index, position, json_place, &(listing){.to = to});
    print(to, "]");
}

void report_csv_header(printer *to) {
    print(to, "id,key,count,fen,fen_count,differs,source,line,label,game,ply\n");
}

static void print_cell(printer *to, fendex_text text) {
    print(to, ",");
    print_csv_cell(to, text);
}

static void print_number_cell(printer *to, uint64_t number) {
    print(to, ",");
    print_number(to, number);
}

static bool csv_place(void *context, const fendex_spelling *spelling, const fendex_place *place,
                      uint64_t number) {
    (void)number;
    const listing *list = context;
    printer *to = list->to;
    print_id(to, list->position->id);
    print_cell(to, text_of(list->position->key));
    print_number_cell(to, list->position->count);
    print_cell(to, spelling->fen);
    print_number_cell(to, spelling->count);
    print(to, ",");
    print_differences(to, spelling->differs, "", " ");
    print_cell(to, text_of(place->source));
    print_number_cell(to, place->line);
    print_cell(to, place->label);
    if (place->game) {
        print_number_cell(to, place->game);
        print_number_cell(to, place->ply);
    }
    print(to, place->game ? "\n" : ",,\n");
    return true;
}

void report_csv(printer *to, fendex_index *index, const fendex_position *position) {
    fendex_index_places(index, position, csv_place, &(listing){.to = to, .position = position});
}
