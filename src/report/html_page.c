/* The page around the groups: assets/report.html, with each <!--name--> filled in. */
#include "report/html.h"

#include <inttypes.h>

#define SOURCES_NAMED 12
#define GROUPS_MARK "<!--groups-->"

static const char *const REASONS[DIFFERENCE_KINDS] = {
    "other move counters",
    "an en passant square that makes no difference",
    "the same castling rights in other letters, or rights that were already lost",
    "the other side to move, which was ignored",
    "the board flipped or mirrored",
    "one was written as a FEN, and the other reached by moves",
    "other spacing, capitals or missing fields"};

static void print_bar(printer *to, const char *name, const char *reason, uint64_t count,
                      uint64_t largest) {
    if (!count)
        return;
    print_format(to,
                 "<span><span class=\"why\">%s</span> %s</span>"
                 "<div class=\"bar\" style=\"width:%" PRIu64 "%%\"></div><span>",
                 name, reason, count * 100 / largest);
    print_count(to, count, 0);
    print(to, "</span>\n");
}

static void print_chart(printer *to, const html_page *page) {
    const difference_tally *counted = &page->differences;
    uint64_t largest = MAX(counted->same_text, counted->cut_copies);
    for (unsigned kind = 0; kind < DIFFERENCE_KINDS; kind++)
        largest = MAX(largest, counted->by_difference[kind]);
    if (!largest)
        return;
    print_format(to, "<h2>%s</h2>\n<p class=\"note\">In %s",
                 page->style->groups_are_games ? "How the copies differ"
                                               : "How the repeats are written",
                 page->charted < page->selected ? "the largest " : "");
    print_counted(to, page->charted, "group");
    if (page->charted < total_of(page->totals, "groups")) {
        print(to, " of ");
        print_count(to, total_of(page->totals, "groups"), 0);
    }
    if (page->style->groups_are_games) {
        print(to, ". The game that stays is the longest. Among equals, <code>--take game</code> "
                  "keeps the one with the "
                  "most annotation, and then the first.</p>\n<div class=\"chart\">\n");
        print_bar(to, "same moves", "the whole main line, whatever the tags", counted->same_text,
                  largest);
        print_bar(to, "cut", "only the start of it", counted->cut_copies, largest);
        print(to, "</div>\n");
        return;
    }
    print(to, ". Each bar counts the spellings that differ in that way from their group's first; "
              "one spelling can "
              "differ in several. Same text counts the records that repeat a spelling "
              "exactly.</p>\n<div class=\"chart\">\n");
    for (unsigned kind = 0; kind < DIFFERENCE_KINDS; kind++)
        print_bar(to, fendex_difference_name(kind), REASONS[kind], counted->by_difference[kind],
                  largest);
    print_bar(to, "same text", "an exact repeat", counted->same_text, largest);
    print(to, "</div>\n");
}

/* An index knows its key options and its thinning, but not how its files were read. */
static void print_index(printer *to, const html_page *page) {
    const catalog *contents = page->contents;
    print(to, ", as the index <code>");
    print_html(to, span_of(page->index));
    print(to, "</code> has them");
    size_t plain_size = to->text.size;
    print(to, ". It was made with<code>");
    size_t size = to->text.size;
    for (rule which = 0; which < RULE_COUNT; which++) {
        const char *value = rules_get(&contents->rules, which);
        if (strcmp(value, rules_get(&(key_rules){0}, which)) != 0)
            print_format(to, which == RULE_CHESS960 ? " --%s" : " --%s %s", rule_name(which),
                         value);
    }
    if (contents->min_count)
        print_format(to, " --min-count %" PRIu64, contents->min_count);
    if (contents->places)
        print_format(to, " --places %" PRIu64, contents->places);
    if (to->text.size == size)
        to->text.size = plain_size;
    else
        print(to, "</code>");
}

static void print_inputs(printer *to, const html_page *page) {
    size_t count = catalog_source_count(page->contents);
    print(to, count ? "<p class=\"inputs\">In " : "<p class=\"inputs\">In no file");
    for (size_t id = 1, shown = 0; id <= MIN(count, SOURCES_NAMED); id++) {
        if (!catalog_source(page->contents, id)->path[0])
            continue;
        print(to, shown++ ? ", <code>" : "<code>");
        print_html(to, span_of(catalog_source(page->contents, id)->path));
        print(to, "</code>");
    }
    if (count > SOURCES_NAMED) {
        print(to, " and ");
        print_counted(to, count - SOURCES_NAMED, "more file");
    }
    if (page->index) {
        print_index(to, page);
        print(to, page->options.size ? ". This report has <code>" : "");
    } else {
        print(to, page->options.size ? ", with <code>" : ", with the default options");
    }
    print_html(to, page->options);
    print(to, page->options.size ? "</code>.</p>\n" : ".</p>\n");
}

static void print_totals(printer *to, const html_page *page) {
    const char *const NAMES[][2] = {
        {"records", page->style->noun}, {"positions", page->style->distinct},
        {"duplicates", "duplicate"},    {"groups", "group"},
        {"rejected", "rejection"},      {"near_pairs", "near pair"}};
    print(to, "<div class=\"totals\">");
    for (size_t i = 0; i < COUNT_OF(NAMES) - !(page->style->note_columns >> NOTE_DISTANCE & 1);
         i++) {
        uint64_t count = total_of(page->totals, NAMES[i][0]);
        print(to, "<div><b>");
        print_count(to, count, 0);
        print_format(to, "</b>%s%s</div>", NAMES[i][1], count == 1 ? "" : "s");
    }
    print(to, "</div>\n");
}

static void print_left_out(printer *to, uint64_t shown, uint64_t all) {
    if (shown == all)
        return;
    print(to, " <span class=\"cut\">");
    print_count(to, all - shown, 0);
    print_format(to,
                 " left out. For the rest, run it again with <code>--limit %" PRIu64
                 "</code> or <code>--format csv</code>.</span>",
                 all);
}

static void print_coverage(printer *to, const html_page *page) {
    uint64_t groups = total_of(page->totals, "groups");
    uint64_t rejected = total_of(page->totals, "rejected");
    print(to, "<p id=\"coverage\">");
    if (page->selected) {
        print(to, "This page and its filter cover ");
        print_counted(to, page->shown, "group");
        print(to, page->shown == page->selected && page->selected >= groups
                      ? ", and none is left out."
                      : ".");
        print_left_out(to, page->shown, page->selected);
    } else if (!groups && rejected) {
        print(to, "There are no duplicates among the ");
        print_counted(to, total_of(page->totals, "records"), page->style->noun);
        print(to, " that could be read.");
    } else {
        print(to, groups ? "No duplicates fit these options." : "There are no duplicates.");
    }
    if (page->selected && page->selected < groups) {
        print(to, " The options above leave out ");
        print_counted(to, groups - page->selected, "other group");
        print(to, ".");
    }
    if (rejected) {
        print(to, " <b>");
        print_counted(to, rejected, page->style->noun);
        print(to, " could not be read</b>; <code>fendex check</code> says why.");
    }
    print(to,
          page->pairs_shown ? " <a href=\"#pairs\">The near pairs</a> follow.</p>\n" : "</p>\n");
}

void html_pairs_heading(printer *to, const html_page *page) {
    print(to, "<div id=\"pairs\"><h2>");
    print_counted(to, page->pairs, "near pair");
    print(to, "</h2>\n<p class=\"note\">Two puzzles with one solution, whose boards differ on the "
              "marked squares. "
              "<code>dedup</code> removes neither.");
    print(to,
          page->style->columns
              ? ""
              : " To help you choose, <code>--columns Rating</code> shows that column of each.");
    print_left_out(to, page->pairs_shown, page->pairs);
    print(to, "</p></div>\n");
}

static void print_rules(printer *to, const html_page *page) {
    print(to, "<meta name=\"key-options\" content=\"");
    for (rule which = 0; which < RULE_COUNT; which++)
        print_format(to, "%s%s=%s", which ? "&amp;" : "", rule_name(which),
                     rules_get(&page->contents->rules, which));
    print(to, "\">");
}

static void fill(printer *to, span name, const html_page *page) {
    if (span_is(name, "style")) {
        print(to, "<style>\n");
        print(to, PAGE_CSS);
        print(to, REPORT_CSS);
        print(to, "</style>");
    } else if (span_is(name, "script")) {
        print(to, "<script>\n");
        print(to, POSITION_JS);
        print(to, REPORT_JS);
        print(to, "</script>");
    } else if (span_is(name, "pieces")) {
        print(to, PIECES_SVG);
    } else if (page && span_is(name, "key-options")) {
        print_rules(to, page);
    } else if (page && span_is(name, "summary")) {
        print_format(to, "<h1>%s</h1>\n", page->style->title);
        print_inputs(to, page);
        print_totals(to, page);
        print_chart(to, page);
        print_coverage(to, page);
    }
}

static void print_filled(printer *to, span text, const html_page *page) {
    for (const char *mark; (mark = memmem(text.data, text.size, "<!--", 4));) {
        const char *end = strstr(mark, "-->");
        print_span(to, span_between(text.data, mark));
        fill(to, span_between(mark + 4, end), page);
        text = span_between(end + 3, span_end(text));
    }
    print_span(to, text);
}

void html_top(printer *to, const html_page *page) {
    print_filled(to, span_between(REPORT_HTML, strstr(REPORT_HTML, GROUPS_MARK)), page);
}

void html_bottom(printer *to) {
    print_filled(to, span_of(strstr(REPORT_HTML, GROUPS_MARK)), NULL);
}
