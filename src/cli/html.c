#include "cli/html.h"

#include "cli/abridge.h"
#include "cli/report.h"

#include <inttypes.h>

#define GROUPS_SHOWN 500
#define SPELLINGS_SHOWN 12
#define PLACES_SHOWN 6
#define DIFFERENCES_MAX 16
#define SQUARE_SIZE 45

typedef struct {
    invocation *call;
    fendex_index *index;
    uint64_t most_shown;
    uint64_t groups;
    uint64_t by_difference[DIFFERENCES_MAX];
    uint64_t same_text;
    /* The group being listed: */
    uint64_t spellings;
    abridgement shown;
    char first[256];
    size_t first_size;
} page;

static void draw_board(printer *to, const char *key) {
    char squares[64];
    key_squares(key, squares);
    print(to,
          "<figure><svg class=\"board\" viewBox=\"0 0 360 360\" role=\"img\" aria-label=\"board\">"
          "<rect width=\"360\" height=\"360\" fill=\"url(#dark)\"/>");
    for (int i = 0; i < 64; i++)
        if (squares[i] != '.')
            print_format(to, "<use href=\"#%c\" class=\"%c\" x=\"%d\" y=\"%d\"/>",
                         squares[i] | 0x20, squares[i] < 'a' ? 'w' : 'b', i % 8 * SQUARE_SIZE,
                         i / 8 * SQUARE_SIZE);
    print_format(to, "</svg><figcaption>%s to move</figcaption></figure>",
                 key_has_white_to_move(key) ? "White" : "Black");
}

/* Takes text up to and with the next space or slash. */
static fendex_text take_part(fendex_text *text) {
    size_t size = 0;
    while (size < text->size && !strchr(" /_\t", text->data[size]))
        size++;
    size += size < text->size;
    fendex_text part = {text->data, size};
    *text = (fendex_text){text->data + size, text->size - size};
    return part;
}

static bool is_inside_character(fendex_text text, size_t at) {
    return at < text.size && (text.data[at] & 0xC0) == 0x80;
}

/* Marks what lies between the start and the end that two parts have in common. */
static void print_marked_part(printer *to, fendex_text part, fendex_text model) {
    size_t head = 0;
    size_t tail = 0;
    size_t most = part.size < model.size ? part.size : model.size;
    while (head < most && part.data[head] == model.data[head])
        head++;
    while (head + tail < most &&
           part.data[part.size - 1 - tail] == model.data[model.size - 1 - tail])
        tail++;
    if (head + tail == part.size && part.size != model.size) /* only something missing: mark all */
        head = tail = 0;
    while (head && is_inside_character(part, head))
        head--;
    while (tail && is_inside_character(part, part.size - tail))
        tail--;
    print_html(to, (fendex_text){part.data, head});
    if (head + tail < part.size) {
        print(to, "<mark>");
        print_html(to, (fendex_text){part.data + head, part.size - head - tail});
        print(to, "</mark>");
    }
    print_html(to, (fendex_text){part.data + part.size - tail, tail});
}

static void print_marked(printer *to, fendex_text text, fendex_text model) {
    while (text.size) {
        fendex_text part = take_part(&text);
        fendex_text other = take_part(&model);
        /* A last field has no separator to compare. */
        other.size -= !text.size && model.size && other.size;
        print_marked_part(to, part, other);
    }
}

static void print_spelling(page *p, const fendex_spelling *spelling) {
    printer *to = &p->call->out;
    if (p->spellings == 1) {
        p->first_size = spelling->fen.size < sizeof p->first ? spelling->fen.size : sizeof p->first;
        memcpy(p->first, spelling->fen.data, p->first_size);
    }
    print(to, "<div class=\"spelling\">");
    print_count(to, spelling->count, 0);
    print(to, " &times; <code>");
    print_marked(to, spelling->fen, (fendex_text){p->first, p->first_size});
    print(to, spelling->differs ? "</code> <span class=\"why\">" : "</code>");
    print_differences(to, spelling->differs, "", "</span> <span class=\"why\">");
    print(to, spelling->differs ? "</span></div>\n" : "</div>\n");
}

static void print_place(printer *to, const fendex_place *place) {
    print(to, "<div class=\"place\">");
    print_html(to, text_of(place->source));
    print_format(to, ":%" PRIu64, place->line);
    if (place->game)
        print_format(to, ", game %" PRIu64 ", ply %" PRIu64, place->game, place->ply);
    else if (place->played)
        print(to, ", after its moves");
    print(to, " <span class=\"label\">");
    print_html(to, place->label);
    print(to, "</span></div>\n");
}

static void print_rest(printer *to, const char *class, uint64_t count, const char *noun) {
    print_format(to, "<div class=\"%s\">and ", class);
    print_counted(to, count, noun);
    print(to, "</div>\n");
}

static bool add_place(void *context, const fendex_spelling *spelling, const fendex_place *place,
                      uint64_t number) {
    page *p = context;
    p->spellings += number == 0;
    p->same_text += number > 0;
    for (unsigned bit = 0; number == 0 && bit < DIFFERENCES_MAX; bit++)
        p->by_difference[bit] += spelling->differs >> bit & 1;
    if (p->groups > p->most_shown)
        return true;
    to_show show = abridge(&p->shown, spelling, place, number);
    if (show.spelling)
        print_spelling(p, spelling);
    if (show.place)
        print_place(&p->call->out, place);
    if (show.places_left_out)
        print_rest(&p->call->out, "place", show.places_left_out, "more place");
    return true;
}

static bool add_group(void *context, const fendex_position *position) {
    page *p = context;
    printer *to = &p->call->out;
    bool is_shown = ++p->groups <= p->most_shown;
    p->spellings = 0;
    p->shown = (abridgement){.spellings_most = SPELLINGS_SHOWN, .places_most = PLACES_SHOWN};
    if (is_shown) {
        print(to, "<section class=\"group\">");
        draw_board(to, position->key);
        print(to, "\n<div><b>");
        print_counted(to, position->count, "record");
        print(to, "</b> <span class=\"note\">id ");
        print_id(to, position->id);
        print(to, "</span><br><code>");
        print_html(to, text_of(position->key));
        print(to, "</code>\n");
    }
    fendex_status status = fendex_index_places(p->index, position, add_place, p);
    if (is_shown && p->spellings > p->shown.spellings_shown)
        print_rest(to, "note", p->spellings - p->shown.spellings_shown, "more spelling");
    print(to, is_shown ? "</div></section>\n" : "");
    return status == FENDEX_OK;
}

static void print_bar(printer *to, const char *name, uint64_t count, uint64_t largest) {
    if (!count)
        return;
    print_format(to, "<span>%s</span><div class=\"bar\" style=\"width:%" PRIu64 "%%\"></div><span>",
                 name, count * 100 / largest);
    print_count(to, count, 0);
    print(to, "</span>\n");
}

static void print_chart(printer *to, const page *p) {
    uint64_t largest = p->same_text;
    for (unsigned bit = 0; bit < DIFFERENCES_MAX; bit++)
        largest = p->by_difference[bit] > largest ? p->by_difference[bit] : largest;
    if (!largest)
        return;
    print(to, "<h2>Why spellings differ</h2>\n<div class=\"chart\">\n");
    for (unsigned bit = 0; fendex_difference_name(bit); bit++)
        print_bar(to, fendex_difference_name(bit), p->by_difference[bit], largest);
    print_bar(to, "same text", p->same_text, largest);
    print(to, "</div>\n");
}

/* Written last, when its counts are known; the style sheet puts it first. */
static void print_header(printer *to, const page *p) {
    static const char *const TOTALS[] = {"records", "positions", "duplicates", "groups",
                                         "rejected"};
    print(to, "<header><h1>Duplicate positions</h1>\n<div class=\"totals\">");
    for (size_t i = 0; i < sizeof TOTALS / sizeof TOTALS[0]; i++) {
        print(to, "<div><b>");
        print_count(to, fendex_job_total(p->call->job, TOTALS[i]), 0);
        print_format(to, "</b>%s</div>", TOTALS[i]);
    }
    print(to, "</div>\n");
    print_chart(to, p);
    uint64_t shown = p->groups < p->most_shown ? p->groups : p->most_shown;
    uint64_t all = fendex_job_total(p->call->job, "groups");
    print(to, "<p>Showing ");
    print_counted(to, shown, "group");
    print(to, ", largest first; ");
    print_count(to, all > shown ? all - shown : 0, 0);
    print(to, " left out. <span id=\"matches\"></span></p>\n<input id=\"filter\" type=\"search\" "
              "aria-label=\"Filter\" placeholder=\"Filter by FEN, file, label or "
              "difference\"></header>\n");
}

void report_html(invocation *call, fendex_index *index) {
    page p = {
        .call = call, .index = index, .most_shown = call->has_limit ? UINT64_MAX : GROUPS_SHOWN};
    print(&call->out, HTML_HEAD);
    print(&call->out, "<main>\n");
    fendex_index_positions(index, add_group, &p);
    print(&call->out, "</main>\n");
    print_header(&call->out, &p);
    print(&call->out, HTML_SCRIPT);
}
