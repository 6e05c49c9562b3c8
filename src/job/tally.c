#include "job/tally.h"

static bool ranks_before(span key, uint64_t count, const ranked_position *other) {
    return count != other->count ? count > other->count
                                 : span_compare(key, span_of(other->key)) < 0;
}

void tally_rank(tally *to, int64_t id, span key, uint64_t count) {
    if (!ranks_before(key, count, &to->largest[LARGEST_KEPT - 1]))
        return;
    size_t place = 0;
    while (place < to->largest_count && to->largest[place].id != id)
        place++;
    if (place == to->largest_count) {
        to->largest_count = MIN(place + 1, LARGEST_KEPT);
        place = to->largest_count - 1;
    }
    for (; place > 0 && ranks_before(key, count, &to->largest[place - 1]); place--)
        to->largest[place] = to->largest[place - 1];
    to->largest[place] = (ranked_position){.id = id, .count = count};
    span_copy(to->largest[place].key, span_head(key, FENDEX_KEY_CAPACITY - 1));
}

void tally_add(tally *to, const tally *other) {
    to->records += other->records;
    to->positions += other->positions;
    to->groups += other->groups;
    for (size_t i = 0; i < other->largest_count; i++)
        tally_rank(to, other->largest[i].id, span_of(other->largest[i].key),
                   other->largest[i].count);
}

void source_counts_add(source_counts *to, const source_counts *more) {
    to->records += more->records;
    to->rejected += more->rejected;
    to->ep_dropped += more->ep_dropped;
    to->castling_dropped += more->castling_dropped;
}

void summarize(total_list *into, const tally *totals, const source_counts *counts) {
    total_set(into, "records", totals ? totals->records : counts->records);
    if (totals) {
        total_set(into, "positions", totals->positions);
        total_set(into, "duplicates", totals->records - totals->positions);
        total_set(into, "groups", totals->groups);
    }
    total_set(into, "rejected", counts->rejected);
    total_set(into, "ep_dropped", counts->ep_dropped);
    total_set(into, "castling_dropped", counts->castling_dropped);
}
