/* A group as CSV, with a row for each record. */
#include "report/group.h"

void csv_header(printer *to, const report_style *style) {
    print(to, "id,key,count,fen,fen_count,differs,source,line,label,game,ply");
    for (note_kind kind = 0; kind < NOTE_COLUMN; kind++)
        if (style->note_columns >> kind & 1)
            print_format(to, ",%s", note_name(kind));
    for (span names = style->columns; names.size;) {
        print(to, ",");
        print_csv_cell(to, text_take_part(&names, ","));
    }
    print(to, style->groups_are_conflicts ? ",score,result,move,disagrees\n" : "\n");
}

static void print_cell(printer *to, span text) {
    print(to, ",");
    print_csv_cell(to, text);
}

static void print_number_cell(printer *to, uint64_t number) {
    print(to, ",");
    print_number(to, number);
}

void csv_place_cells(printer *to, const place_list *places, unsigned note_columns) {
    const fendex_place *place = &places->place;
    print_cell(to, span_of(place->source));
    print_number_cell(to, place->line);
    print_cell(to, place->label);
    if (place->game) {
        print_number_cell(to, place->game);
        print_number_cell(to, place->ply);
    } else {
        print(to, ",,");
    }
    for (note_kind kind = 0; note_columns >> kind; kind++)
        if (note_columns >> kind & 1)
            print_cell(to, note_find(places->notes, kind));
}

void csv_column_cells(printer *to, span notes, const report_style *style) {
    for (span names = style->columns; names.size;) {
        span name = text_take_part(&names, ",");
        span found = span_of("");
        for (span left = notes; left.size;) {
            note_kind kind;
            span value = note_take(&left, &kind);
            found = kind == NOTE_COLUMN && span_equal(note_take_column_name(&value), name) ? value
                                                                                           : found;
        }
        print_cell(to, found);
    }
}

void csv_end_row(printer *to, const place_list *places, const report_style *style) {
    for (note_kind kind = NOTE_SCORE; style->groups_are_conflicts && kind <= NOTE_MOVE; kind++)
        print_cell(to, note_find(places->notes, kind));
    if (places->disagreement)
        csv_disagreement(to, places->disagreement);
    else if (style->groups_are_conflicts)
        print(to, ",");
    print(to, "\n");
}

static void print_place(printer *to, const place_list *places, const report_style *style) {
    print_cell(to, places->spelling.fen);
    print_number_cell(to, places->spelling.count);
    print(to, ",");
    print_differences(to, places->spelling.differs, "", " ");
    csv_place_cells(to, places, style->note_columns);
    csv_column_cells(to, places->notes, style);
    csv_end_row(to, places, style);
}

void csv_group(printer *to, const fendex_position *position, place_list *places,
               const report_style *style) {
    char start[4 * FENDEX_KEY_CAPACITY + 64];
    size_t size = 0;
    while (place_list_next(places)) {
        if (size) {
            print_span(to, (span){start, size});
        } else {
            size_t before = to->text.size;
            print_id(to, position->id);
            print_cell(to, span_of(position->key));
            print_number_cell(to, position->count);
            size = (size_t)(span_copy(start, span_from(buffer_span(&to->text), before)) - start);
        }
        print_place(to, places, style);
        printer_relieve(to);
    }
}
