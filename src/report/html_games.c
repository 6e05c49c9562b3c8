/* A group of copied games as a table, which says how each differs from the first, which stays. */
#include "report/html.h"

#include <inttypes.h>

#define GAMES_SHOWN 500

typedef struct {
    uint64_t plies;
    uint64_t annotation;
    uint64_t image;
} game_facts;

static game_facts facts_of(span notes) {
    game_facts facts = {0};
    text_to_count(note_find(notes, NOTE_PLIES), &facts.plies);
    text_to_count(note_find(notes, NOTE_ANNOTATION), &facts.annotation);
    text_to_count(note_find(notes, NOTE_IMAGE), &facts.image);
    return facts;
}

static void print_reason(printer *to, game_facts own, game_facts kept) {
    print(to, "<span class=\"why\">");
    if (own.plies < kept.plies)
        print_format(to, "cut at ply %" PRIu64 " of %" PRIu64, own.plies, kept.plies);
    else
        print(to, "same moves");
    print(to, "</span>");
    if (own.image != kept.image)
        print_format(to, " <span class=\"why\">%s</span>",
                     image_in_words((int)(own.image ^ kept.image)));
    if (own.annotation != kept.annotation)
        print_format(to, " <span class=\"note\">%s annotation</span>",
                     own.annotation < kept.annotation ? "less" : "more");
}

static void print_cell(printer *to, const char *heading, span text) {
    print_format(to, "<td data-heading=\"%s\">", heading);
    print_html(to, text);
    print(to, "</td>");
}

static void print_row(printer *to, const place_list *places, game_facts own,
                      const game_facts *kept) {
    static const struct {
        const char *heading;
        note_kind kind;
    } CELLS[] = {{"White", NOTE_WHITE}, {"Black", NOTE_BLACK}, {"Event", NOTE_EVENT},
                 {"Date", NOTE_DATE},   {"Round", NOTE_ROUND}, {"Result", NOTE_RESULT},
                 {"Plies", NOTE_PLIES}};
    print(to, kept ? "<tr class=\"line\"><th scope=\"row\">"
                   : "<tr class=\"line stays\"><th scope=\"row\"><b>stays</b>");
    if (kept)
        print_reason(to, own, *kept);
    print(to, "</th>");
    for (size_t i = 0; i < COUNT_OF(CELLS); i++)
        print_cell(to, CELLS[i].heading, note_find(places->notes, CELLS[i].kind));
    print(to, "<td class=\"where\">");
    print_html(to, span_of(places->place.source));
    print_format(to, ":%" PRIu64, places->place.line);
    /* Most labels only repeat the players and the date. */
    span white = note_find(places->notes, NOTE_WHITE);
    if (!white.size || span_common_prefix(places->place.label, white) < white.size) {
        print(to, " ");
        print_html(to, places->place.label);
    }
    html_notes(to, places->notes, 1U << NOTE_COLUMN);
    print(to, "</td></tr>\n");
}

static void begin_table(printer *to, const fendex_position *position, span notes) {
    span last = note_find(notes, NOTE_LAST_FEN);
    print(to, "<section class=\"group games\">");
    html_board(to, last, 0, span_of("The end of the game that stays"));
    print(to, "<div>");
    html_group_heading(to, position, "game", last);
    print(to, "</div><table><thead><tr><th>Copy<th>White<th>Black<th>Event<th>Date<th>Round"
              "<th>Result<th>Plies<th>Place</thead>\n<tbody>");
}

void html_games(printer *to, const fendex_position *position, place_list *places,
                difference_tally *counted) {
    game_facts kept = {0};
    uint64_t count = 0;
    for (; place_list_next(places); count++) {
        game_facts own = facts_of(places->notes);
        kept = count ? kept : own;
        counted->cut_copies += own.plies < kept.plies;
        counted->same_text += count && own.plies == kept.plies;
        if (to && !count)
            begin_table(to, position, places->notes);
        if (to && count < GAMES_SHOWN) {
            print_row(to, places, own, count ? &kept : NULL);
            printer_relieve(to);
        }
    }
    if (!to || !count)
        return;
    print(to, "</tbody></table>");
    if (count > GAMES_SHOWN)
        html_cut_note(to, count - GAMES_SHOWN, "game");
    print(to, "</section>\n");
}
