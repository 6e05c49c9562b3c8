#include "report/abridge.h"

#include "base/hash.h"

static bool is_first_to_disagree(abridgement *of, span label) {
    if (!label.size || of->has_disagreed)
        return false;
    if (!of->first_label_size) {
        of->first_label_size = label.size;
        of->first_label_hash = hash_of(label);
        return false;
    }
    return of->has_disagreed = hash_of(label) != of->first_label_hash;
}

to_show abridge(abridgement *of, const place_list *places) {
    const fendex_place *place = &places->place;
    if (places->number == 0) {
        of->shows_spelling = false;
        of->places_shown = 0;
    }
    bool disagrees = is_first_to_disagree(of, place->label);
    bool has_new_source = places->number > 0 && place->source != of->source;
    of->source = place->source;
    to_show show = {.spelling = !of->shows_spelling &&
                                (disagrees || of->spellings_shown < of->spellings_most)};
    of->shows_spelling |= show.spelling;
    of->spellings_shown += show.spelling;
    show.place = of->shows_spelling &&
                 (disagrees || of->places_shown < of->places_most * (has_new_source ? 2 : 1));
    of->places_shown += show.place;
    return show;
}
