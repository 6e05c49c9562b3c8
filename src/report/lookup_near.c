#include "index/query/index.h"
#include "index/query/nearby.h"
#include "report/group.h"

#define PLACES_SHOWN 10

static void print_near(printer *to, fendex_index *index, const near_position *near,
                       report_format format) {
    ranked_position found;
    fendex_place_cursor *places;
    if (!index_find_id(index, near->id, &found))
        return;
    fendex_position position = {found.id, found.key, found.count};
    if (places_open(index, &position, PLACES_SHOWN, &places) != FENDEX_OK)
        return;
    if (format == FORMAT_JSON) {
        print_format(to, "{\"distance\":%d,\"squares\":[", count_squares(near->squares));
        print_squares(to, near->squares, "\"", ",");
        print(to, "],");
        json_group_members(to, &position, &places->list, &(json_source){0});
        print(to, "}");
    } else {
        print(to, near->squares ? "\n  near, but for " : "\n  near, but for its rights");
        print_squares(to, near->squares, "", " ");
        print(to, "\n");
        text_places(to, &places->list, PLAIN_STYLE);
    }
    fendex_places_close(places);
}

void lookup_near(printer *to, fendex_index *index, span key, report_format format, uint64_t limit) {
    size_t count;
    const near_position *all = index->near.distance ? nearby_find(index, key, &count) : NULL;
    if (!all)
        return;
    print(to, format == FORMAT_JSON ? ",\"near\":[" : count ? "" : "  no position is near it\n");
    for (size_t i = 0; i < MIN(count, MAX(limit, 1)); i++) {
        print(to, i && format == FORMAT_JSON ? "," : "");
        print_near(to, index, &all[i], format);
    }
    print(to, format == FORMAT_JSON ? "]" : "");
}
