/* One group of the page. */
#include "chess/fen.h"
#include "report/abridge.h"
#include "report/html.h"

#include <inttypes.h>

#define SPELLINGS_SHOWN 12
#define PLACES_SHOWN 6
#define SQUARE_SIZE 45
#define FOLDED_MAX 2000
#define FOLDED_BYTES_MAX MIB

typedef struct {
    printer *to;
    abridgement shown;
    printer folded; /* the places that a reader can unfold */
    uint64_t hidden;
    uint64_t unfoldable;
    bool has_folded_spelling;
    int64_t boards[SPELLINGS_SHOWN + 1]; /* hashes of those that were drawn */
    size_t board_count;
    char first[256];
    size_t first_size;
    bool is_first_played;
} group_view;

static void name_pieces(printer *to, const board *position, int side) {
    static const char *const KINDS[] = {"pawn", "knight", "bishop", "rook", "queen", "king"};
    print_format(to, " %s:", side_name(side));
    const char *comma = "";
    for (int kind = KING; kind >= PAWN; kind--) {
        for (bitboard left = pieces(position, side, kind); left; comma = ",") {
            int square = take_square(&left);
            print_format(to, "%s %s %c%d", comma, KINDS[kind], 'a' + file_of(square),
                         1 + rank_of(square));
        }
    }
    print(to, ".");
}

void html_board(printer *to, span fen_text, bitboard marked, span caption) {
    fen parsed;
    problem found;
    if (!fen_parse(fen_text, true, &parsed, &found))
        return;
    const board *position = &parsed.position;
    print(to, "<figure><svg class=\"board\" viewBox=\"0 0 360 360\" role=\"img\" "
              "aria-label=\"Chess board.");
    name_pieces(to, position, WHITE);
    name_pieces(to, position, BLACK);
    print(to, "\"><use href=\"#squares\"/>");
    for (int square = 0; square < 64; square++) {
        int x = file_of(square) * SQUARE_SIZE;
        int y = (7 - rank_of(square)) * SQUARE_SIZE;
        char letter = position->letters[square];
        if (marked & bit(square))
            print_format(to, "<use href=\"#mark\" x=\"%d\" y=\"%d\"/>", x, y);
        if (letter)
            print_format(to, "<use href=\"#%c\" class=\"%c\" x=\"%d\" y=\"%d\"/>", to_lower(letter),
                         "wb"[side_of(letter)], x, y);
    }
    print(to, "</svg>");
    if (caption.size)
        print_format(to, "<figcaption>%.*s</figcaption>", (int)caption.size, caption.data);
    else if (parsed.fields[FIELD_TURN].size)
        print_format(to, "<figcaption>%s to move</figcaption>", side_name(position->turn));
    print(to, "</figure>\n");
}

/* Takes text up to and with the next space or slash. */
static span take_part(span *text) {
    size_t size = 0;
    while (size < text->size && !strchr(" /_\t", text->data[size]))
        size++;
    span part = span_head(*text, size + 1);
    *text = span_from(*text, part.size);
    return part;
}

static bool is_inside_character(span text, size_t at) {
    return at < text.size && (text.data[at] & 0xC0) == 0x80;
}

/* Marks what lies between the start and the end that two parts have in common. */
static void print_marked_part(printer *to, span part, span model) {
    size_t head = span_common_prefix(part, model);
    size_t tail = 0;
    size_t most = MIN(part.size, model.size);
    while (head + tail < most &&
           part.data[part.size - 1 - tail] == model.data[model.size - 1 - tail])
        tail++;
    if (head + tail == part.size && part.size != model.size) /* only something missing: mark all */
        head = tail = 0;
    while (head && is_inside_character(part, head))
        head--;
    while (tail && is_inside_character(part, part.size - tail))
        tail--;
    print_html(to, (span){part.data, head});
    if (head + tail < part.size) {
        print(to, "<mark>");
        print_html(to, (span){part.data + head, part.size - head - tail});
        print(to, "</mark>");
    }
    print_html(to, (span){part.data + part.size - tail, tail});
}

static void print_marked(printer *to, span text, span model) {
    while (text.size) {
        span part = take_part(&text);
        span other = take_part(&model);
        /* A last field has no separator to compare. */
        other.size -= !text.size && model.size && other.size;
        print_marked_part(to, part, other);
    }
}

/* Moves are no difference between two records that both were reached by them. */
static unsigned differences_of(const group_view *view, const place_list *places) {
    bool are_both_played = view->is_first_played && places->place.played;
    return places->spelling.differs & ~(are_both_played ? (unsigned)FENDEX_DIFFERS_MOVES : 0U);
}

static void print_spelling(printer *to, const group_view *view, const place_list *places) {
    unsigned differs = differences_of(view, places);
    print(to, "<div class=\"spelling line\">");
    print_count(to, places->spelling.count, 0);
    print(to, " &times; <code class=\"fen\">");
    span model = differs & FENDEX_DIFFERS_SYMMETRY ? places->spelling.fen
                                                   : (span){view->first, view->first_size};
    print_marked(to, places->spelling.fen, model);
    print(to, differs ? "</code> <span class=\"why\">" : "</code>");
    print_differences(to, differs, "", "</span> <span class=\"why\">");
    print(to, differs ? "</span>" : "");
    print(to, places->spelling.count > 1 ? " <span class=\"why\">same text</span>" : "");
    print(to, differs & FENDEX_DIFFERS_SYMMETRY
                  ? " <span class=\"note\">an image of the first</span></div>\n"
                  : "</div>\n");
}

void html_notes(printer *to, span notes, unsigned kinds) {
    while (notes.size) {
        note_kind kind;
        span value = note_take(&notes, &kind);
        if (kind > NOTE_COLUMN || !(kinds >> kind & 1))
            continue;
        print(to, " <span class=\"fact\">");
        print_html(to,
                   kind == NOTE_COLUMN ? note_take_column_name(&value) : span_of(note_name(kind)));
        print(to,
              kind == NOTE_WRITTEN ? ": <span class=\"label fen\">" : ": <span class=\"label\">");
        print_html(to, value);
        print(to, "</span></span>");
    }
}

void html_place(printer *to, const fendex_place *place, span notes) {
    print(to, "<div class=\"place line\"><span class=\"label name\">");
    print_html(to, place->label);
    print(to, "</span> ");
    print_html(to, span_of(place->source));
    print_format(to, ":%" PRIu64, place->line);
    /* A table's game is numbered by its line. */
    if (place->game && place->game != place->line)
        print_format(to, ", game %" PRIu64, place->game);
    if (place->ply)
        print_format(to, ", ply %" PRIu64, place->ply);
    else if (place->played && !note_find(notes, NOTE_WRITTEN).size)
        print(to, ", after its moves");
    html_notes(to, notes, ~0U);
    print(to, "</div>\n");
}

void html_group_heading(printer *to, const fendex_position *position, const char *noun,
                        span fen_text) {
    print(to, "<div class=\"line\"><b>");
    print_counted(to, position->count, noun);
    print(to, "</b> <span class=\"note\">id ");
    print_id(to, position->id);
    print_format(
        to,
        "</span></div>\n<div class=\"line\"><span class=\"note\">%s</span> <code class=\"fen\">",
        fen_text.size ? "last position" : "key");
    print_html(to, fen_text.size ? fen_text : span_of(position->key));
    print(to, "</code></div>\n");
}

void html_cut_note(printer *to, uint64_t count, const char *noun) {
    print(to, "<p class=\"note cut\">This page leaves out ");
    print_counted(to, count, noun);
    print(to, " more; <code>--format csv</code> lists all.</p>");
}

/* Spellings that differ only in their rights or clocks share a board. */
static void draw_if_new(group_view *view, span spelling) {
    fen parsed;
    problem found;
    if (view->board_count == COUNT_OF(view->boards) || !fen_parse(spelling, true, &parsed, &found))
        return;
    int64_t hash = hash_of((span){parsed.position.letters, 64}) ^ parsed.position.turn;
    for (size_t i = 0; i < view->board_count; i++)
        if (view->boards[i] == hash)
            return;
    view->boards[view->board_count++] = hash;
    html_board(view->to, spelling, 0, span_of(""));
}

static void begin_group(group_view *view, const fendex_position *position, span first,
                        const report_style *style) {
    printer *to = view->to;
    view->first_size =
        (size_t)(span_copy(view->first, span_head(first, sizeof view->first)) - view->first);
    print(to, "<section class=\"group\">");
    draw_if_new(view, first);
    print(to, "<div>");
    html_group_heading(to, position, style->noun, span_of(""));
}

static void fold(group_view *view, const place_list *places) {
    view->hidden++;
    if (view->unfoldable == FOLDED_MAX || view->folded.text.size > FOLDED_BYTES_MAX)
        return;
    if (!view->has_folded_spelling)
        print_spelling(&view->folded, view, places);
    html_place(&view->folded, &places->place, places->notes);
    view->has_folded_spelling = true;
    view->unfoldable++;
}

static void add_place(group_view *view, const place_list *places) {
    to_show show = abridge(&view->shown, &places->spelling, &places->place, places->number);
    view->has_folded_spelling &= places->number > 0;
    if (show.spelling) {
        print_spelling(view->to, view, places);
        draw_if_new(view, places->spelling.fen);
    }
    if (show.place)
        html_place(view->to, &places->place, places->notes);
    else
        fold(view, places);
    printer_relieve(view->to);
}

static void end_group(group_view *view) {
    printer *to = view->to;
    if (view->hidden) {
        print(to, "<details><summary>");
        print_counted(to, view->hidden, "more place");
        print(to, "</summary>\n");
        print_span(to, buffer_span(&view->folded.text));
        if (view->hidden > view->unfoldable)
            html_cut_note(to, view->hidden - view->unfoldable, "place");
        print(to, "</details>");
    }
    print(to, "</div></section>\n");
    to->text.failed |= view->folded.text.failed;
    buffer_free(&view->folded.text);
}

void html_group(printer *to, const fendex_position *position, place_list *places,
                const report_style *style, difference_tally *counted) {
    group_view view = {.to = to, .shown = {SPELLINGS_SHOWN, PLACES_SHOWN}};
    for (bool is_first = true; place_list_next(places); is_first = false) {
        view.is_first_played |= is_first && places->place.played;
        counted->same_text += places->number > 0;
        for (unsigned kind = 0; places->number == 0 && kind < DIFFERENCE_KINDS; kind++)
            counted->by_difference[kind] += differences_of(&view, places) >> kind & 1;
        if (to && is_first)
            begin_group(&view, position, places->spelling.fen, style);
        if (to)
            add_place(&view, places);
    }
    if (to)
        end_group(&view);
}
