#include "index/store/thinning.h"

#include "forms/form.h"

#include <stdlib.h>

typedef struct {
    size_t offset;
    size_t size;
    uint16_t rating;
} held_place;

static int earliest_first(const void *first, const void *second) {
    return THREE_WAY(((const held_place *)first)->offset, ((const held_place *)second)->offset);
}

static int best_first(const void *first, const void *second) {
    int difference = ((const held_place *)second)->rating - ((const held_place *)first)->rating;
    return difference ? difference : earliest_first(first, second);
}

static occurrence held_at(const thinner *of, const held_place *place) {
    occurrence found;
    occurrence_unpack((span){of->held.data + place->offset, place->size}, &found);
    return found;
}

static void drop(thinner *of, const occurrence *dropped) {
    summary_add_move(&of->dropped, dropped);
    of->dropped.has_unlisted = true;
    of->unlisted += occurrence_records(dropped);
}

static void keep_best(thinner *of) {
    held_place *places = BUFFER_ITEMS(held_place, &of->directory);
    size_t count = BUFFER_COUNT(held_place, &of->directory);
    if (count <= of->places)
        return;
    qsort(places, count, sizeof *places, best_first);
    of->least_rating = places[of->places - 1].rating + 1U;
    for (size_t i = of->places; i < count; i++)
        drop(of, (occurrence[]){held_at(of, &places[i])});
    qsort(places, of->places, sizeof *places, earliest_first);
    of->directory.size = of->places * sizeof *places;
    of->held.size = 0;
    for (held_place *each = places; each < places + of->places; each++) {
        memmove(of->held.data + of->held.size, of->held.data + each->offset, each->size);
        each->offset = of->held.size;
        of->held.size += each->size;
    }
}

static bool pass_on_held(thinner *of) {
    bool done = true;
    for (EACH_ITEM(held_place, each, &of->directory))
        done = done && of->pass_on(of->context, (occurrence[]){held_at(of, each)});
    of->held.size = of->directory.size = 0;
    return done;
}

bool thinner_add(thinner *of, const occurrence *added, failure *error) {
    of->records += occurrence_records(added);
    if (of->is_passing)
        return of->pass_on(of->context, added);
    bool has_cap = of->places != UNLIMITED;
    if (has_cap && (!is_record(added) || added->rating < of->least_rating || !of->places)) {
        drop(of, added);
        return true;
    }
    char *room = buffer_reserve(&of->held, occurrence_packed_most(added));
    size_t size = room ? (size_t)(occurrence_pack(room, added) - room) : 0;
    BUFFER_ADD(held_place, &of->directory, of->held.size, size, added->rating);
    of->held.size += size;
    if (!buffer_ok(&of->held, error) || !buffer_ok(&of->directory, error))
        return false;
    if (has_cap && BUFFER_COUNT(held_place, &of->directory) > 2 * of->places + 8)
        keep_best(of);
    of->is_passing = !has_cap && of->records >= of->min_count;
    return !of->is_passing || pass_on_held(of);
}

bool thinner_end_position(thinner *of, failure *error) {
    keep_best(of);
    bool done = buffer_ok(&of->dropped.moves, error) &&
                (of->records < MAX(of->min_count, 1) ||
                 (pass_on_held(of) &&
                  (!of->dropped.has_unlisted ||
                   of->pass_on(of->context,
                               (occurrence[]){summary_as_unlisted(&of->dropped, of->unlisted)}))));
    of->records = of->unlisted = of->held.size = of->directory.size = 0;
    of->is_passing = false;
    of->least_rating = 0;
    summary_reset(&of->dropped);
    return done;
}

void thinner_free(thinner *freed) {
    BUFFERS_FREE(&freed->held, &freed->directory, &freed->dropped.moves);
}
