#include "web/page.h"

#include "report/abridge.h"
#include "report/totals.h"
#include "web/assets.h"

#include <inttypes.h>

#define SOURCES_NAMED 12
/* What group.js shows of a group before it is unfolded. The page always holds those. */
#define SPELLINGS_SHOWN 12
#define PLACES_SHOWN 6
#define FOLDED_MAX 2000
#define FOLDED_BYTES_MAX MIB
#define GAMES_SHOWN 500

/* With no "<" left, no text can end the element that holds it, or start a comment there. */
static void drain_escaped(printer *json) {
    printer *to = json->context;
    span left = buffer_span(&json->text);
    for (const char *at; left.size && (at = span_find(left, '<'));
         left = span_between(at + 1, span_end(left))) {
        print_span(to, span_between(left.data, at));
        print(to, "\\u003c");
    }
    print_span(to, left);
    to->text.failed |= json->text.failed;
    json->text.size = 0;
    printer_relieve(to);
}

printer page_json_begin(printer *to) {
    return (printer){.drain = drain_escaped, .context = to};
}

void page_json_end(printer *json) {
    printer_flush(json);
    buffer_free(&json->text);
}

typedef struct {
    bool is_of_games;
    abridgement shown;
    uint64_t bars[CHART_BARS];
    uint64_t count;
    uint64_t left_out;
    uint64_t folded;
    size_t folded_bytes;
    fendex_place first;
} page_group;

static void chart_place(page_group *group, const place_list *places) {
    if (!group->count++)
        group->first = places->place;
    bool is_cut = group->is_of_games && places->place.ply < group->first.ply;
    group->bars[is_cut ? CUT_COPY : SAME_TEXT] += places->number > 0;
    unsigned differs = places->number ? 0 : places->spelling.differs;
    /* Moves are no difference between two records that both were reached by them. */
    if (group->first.played && places->place.played)
        differs &= ~(unsigned)FENDEX_DIFFERS_MOVES;
    for (unsigned kind = 0; differs >> kind; kind++)
        group->bars[kind] += differs >> kind & 1;
}

static bool fits_on_page(void *context, const place_list *places) {
    page_group *group = context;
    chart_place(group, places);
    bool fits = group->count <= GAMES_SHOWN;
    if (!group->is_of_games && !(fits = abridge(&group->shown, places).place)) {
        fits = group->folded++ < FOLDED_MAX && group->folded_bytes <= FOLDED_BYTES_MAX;
        group->folded_bytes += places->place.label.size + places->notes.size;
    }
    group->left_out += !fits;
    return fits;
}

void page_add_group(report_page *page, printer *to, const fendex_position *position,
                    place_list *places) {
    page_group group = {page->style->groups_are_games, {SPELLINGS_SHOWN, PLACES_SHOWN}};
    if (to) {
        printer json = page_json_begin(to);
        print(&json, "{");
        json_abridged_members(&json, position, places, fits_on_page, &group);
        print_format(&json, group.left_out ? ",\"left_out\":%" PRIu64 "}\n" : "}\n",
                     group.left_out);
        page_json_end(&json);
    } else {
        while (place_list_next(places))
            chart_place(&group, places);
    }
    for (size_t bar = 0; bar < CHART_BARS; bar++)
        if (group.bars[bar])
            page->bars[bar] += group.bars[bar];
}

static void print_inputs(printer *to, const catalog *contents) {
    size_t count = catalog_source_count(contents);
    print_format(to, ",\"source_count\":%zu,\"sources\":[", count);
    for (size_t id = 1; id <= MIN(count, SOURCES_NAMED); id++)
        json_text_member(to, id > 1 ? "," : "", span_of(catalog_source(contents, id)->path));
    print_format(to, "],\"min_count\":%" PRIu64 ",\"places\":%" PRIu64 ",\"rules\":[",
                 contents->min_count, contents->places);
    for (rule which = 0; which < RULE_COUNT; which++)
        print_format(to, "%s{\"name\":\"%s\",\"value\":\"%s\",\"usual\":\"%s\"}", which ? "," : "",
                     rule_name(which), rules_get(&contents->rules, which),
                     rules_get(&(key_rules){0}, which));
    print(to, "]");
}

static void print_about(printer *to, const report_page *page) {
    const report_style *style = page->style;
    print_format(to,
                 "{\"title\":\"%s\",\"noun\":\"%s\",\"distinct\":\"%s\",\"has_columns\":%d,"
                 "\"is_by_moves\":%d,"
                 "\"selected\":%" PRIu64 ",\"charted\":%" PRIu64 ",\"bars\":[",
                 style->title, style->noun, style->distinct, style->columns.size > 0,
                 page->job->options.reading.take == TAKE_MOVES, page->selected, page->charted);
    for (size_t bar = 0; bar < CHART_BARS; bar++)
        print_format(to, "%s%" PRIu64, bar ? "," : "", page->bars[bar]);
    json_text_member(to, "],\"index\":", span_of(page->index ? page->index : ""));
    json_text_member(to, ",\"options\":", buffer_span(&page->job->given));
    print_inputs(to, page->contents);
    print(to, ",\"totals\":{");
    print_total_members(to, &page->job->totals);
    print(to, "}}");
}

/* Comments in report.html mark where its style and its content go. */
void page_begin(printer *to) {
    const char *style = strstr(REPORT_HTML, "<!--style-->");
    print_span(to, span_between(REPORT_HTML, style));
    print_assets(to, (const char *[]){"<style>\n", PAGE_CSS, REPORT_CSS, "</style>", NULL});
    print_span(to, span_between(style, strstr(style, "<!--content-->")));
    print(to, "<script id=\"content\" type=\"application/jsonl\">");
}

void page_end(const report_page *page, printer *to) {
    printer json = page_json_begin(to);
    print_about(&json, page);
    page_json_end(&json);
    print_assets(to, (const char *[]){"</script>\n", PIECES_SVG, "<script>\n", POSITION_JS,
                                      BOARD_JS, GROUP_JS, REPORT_JS, FILTER_JS, "</script>",
                                      strstr(REPORT_HTML, "<!--content-->"), NULL});
}
