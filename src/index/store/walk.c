#include "index/store/walk.h"

#include "chess/key.h"
#include "index/store/games.h"

#include <inttypes.h>

void walk_begin(index_walk *walk, index_reader *reader, hash_range range, unsigned flags) {
    *walk = (index_walk){.reader = reader,
                         .range = range,
                         .flags = flags,
                         .next_shard = hash_part(range.first, reader->set->shards),
                         .last_shard = hash_part(range.last, reader->set->shards)};
}

static bool fail_position(const index_walk *walk, int64_t id, const char *fault) {
    return database_damaged(walk->db, "position %016" PRIx64 " %s", (uint64_t)id, fault);
}

static bool enter_shard(index_walk *walk) {
    database *db = index_reader_shard(walk->reader, walk->next_shard++);
    hash_range ids = walk->range;
    if (!db || ((walk->flags & WALK_BY_HASH) && !rows_id_range(db, &ids)))
        return false;
    walk->db = db;
    db->walks++;
    read_route route = ids.first == ids.last && !(walk->flags & WALK_BY_PAGES) ? BY_SQL : BY_PAGES;
    table_cursor_open(&walk->firsts, db, &POSITION_TABLE, ids, route);
    if (walk->flags & WALK_OCCURRENCES) {
        table_cursor_open(&walk->repeats, db, &REPEAT_TABLE, ids, route);
        walk->has_repeat = table_cursor_next(&walk->repeats);
    } else {
        walk->firsts.columns = POSITION_OCCURRENCE;
    }
    return true;
}

void walk_end(index_walk *walk) {
    if (!walk->db)
        return;
    table_cursor_close(&walk->firsts);
    table_cursor_close(&walk->repeats);
    walk->db->walks--;
    walk->db = NULL;
    walk->has_position = false;
}

static bool take_position(index_walk *walk) {
    while (walk->has_position && walk_next_occurrence(walk))
        continue;
    bool was_last = walk->positions && walk->position.id == walk->firsts.last;
    bool has_row = !was_last && table_cursor_next(&walk->firsts);
    const stored_value *row = walk->firsts.row;
    int64_t repeated = walk->repeats.row[REPEAT_ID].number;
    if (walk->has_repeat && (!has_row || repeated < row[POSITION_ID].number))
        return fail_position(walk, repeated, "is missing, but has occurrences");
    if (!has_row)
        return false;
    stored_position *position = &walk->position;
    *position = (stored_position){row[POSITION_ID].number, row[POSITION_KEY].bytes,
                                  (uint64_t)row[POSITION_COUNT].number};
    walk->positions++;
    walk->has_position = (walk->flags & WALK_OCCURRENCES) && !walk->reader->set->contents.is_bare;
    walk->rows = walk->records = 0;
    return (position->key.size - 1 < KEY_MAX && (int64_t)position->count > 0) ||
           fail_position(walk, position->id, "has no valid key and count");
}

const stored_position *walk_next_position(index_walk *walk) {
    const index_set *set = walk->reader->set;
    while (!walk->db || !take_position(walk)) {
        walk_end(walk);
        if (failed(set->error))
            return NULL;
        if (walk->next_shard > walk->last_shard) {
            if (walk->range.first == INT64_MIN && walk->range.last == INT64_MAX &&
                !(walk->flags & WALK_ANY_COUNTS))
                index_set_check_total(set, walk->positions);
            return NULL;
        }
        enter_shard(walk);
    }
    return &walk->position;
}

const occurrence *walk_next_occurrence(index_walk *walk) {
    if (!walk->has_position)
        return NULL;
    if (walk->holds_repeat)
        walk->has_repeat = table_cursor_next(&walk->repeats);
    const stored_position *position = &walk->position;
    walk->holds_repeat =
        walk->rows && walk->has_repeat && walk->repeats.row[REPEAT_ID].number == position->id;
    if (walk->rows && !walk->holds_repeat) {
        walk->has_position = false;
        if (walk->records != listed_count(&walk->reader->set->contents, position->count) &&
            !(walk->flags & WALK_ANY_COUNTS))
            fail_position(walk, position->id, "has another count than its occurrences; run verify");
        return NULL;
    }
    occurrence *found = &walk->found;
    layout_read_occurrence(walk->rows++ ? walk->repeats.row + REPEAT_OCCURRENCE
                                        : walk->firsts.row + POSITION_OCCURRENCE,
                           found, walk->clocks);
    walk->records += is_record(found);
    walk->has_position = (found->source - 1 < catalog_source_count(&walk->reader->set->contents) &&
                          found->cut <= position->key.size) ||
                         fail_position(walk, position->id, "has an unreadable occurrence");

    return walk->has_position ? found : NULL;
}

bool walk_complete_place(index_walk *walk) {
    const catalog *contents = &walk->reader->set->contents;
    occurrence *found = &walk->found;
    sql_value game[GAME_COLUMNS];
    if (!found->game || found->label.size || !is_record(found) || contents->shards ||
        !catalog_source(contents, found->source)->stores_games)
        return true;
    if (!game_read(walk->db, game_id(found->source, found->game), GAME_PLACE_COLUMNS, game))
        return false;
    found->line = (uint64_t)game[GAME_LINE].number;
    found->label = game[GAME_LABEL].bytes;
    found->is_brief = false;
    return true;
}

void walk_summarize(index_walk *walk, position_summary *into) {
    const catalog *contents = &walk->reader->set->contents;
    summary_reset(into);
    if (may_have_summary(contents, walk->position.count) &&
        summary_read(walk->db, walk->position.id, into))
        return;
    for (const occurrence *found; (found = walk_next_occurrence(walk));)
        summary_add(into, contents, found);
}
