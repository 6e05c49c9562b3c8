/* Finding one position. */
#include "base/text.h"
#include "chess/fen_text.h"
#include "index/query/index.h"
#include "index/query/pasted.h"

#include <stdio.h>
#include <stdlib.h>

#define ROWS_WORTH_PAGES 200

void index_refuse_query(fendex_index *index, problem_code code, uint64_t column,
                        const char *message) {
    snprintf(index->unreadable_message, sizeof index->unreadable_message, "%s", message);
    index->unreadable = (fendex_problem){
        "query",           0, column, true, problem_name(code), index->unreadable_message,
        problem_hint(code)};
}

static void note_rejection(void *index, const rejection *rejected) {
    index_refuse_query(index, rejected->code, rejected->fault_column, rejected->message);
}

/* Skips what an engine would be sent before its moves. */
static span skip_start_words(span query) {
    for (span left = query; text_is_any(text_take_word(&left), "position startpos start moves");)
        query = left;
    return query;
}

static bool is_move_list(span query) {
    span first = first_field(skip_lead(query));
    const char *slash = span_find(first, '/');
    return !slash && !text_is_any(text_take_word(&query), "fen epd");
}

reader *index_queries(fendex_index *index) {
    if (!index->queries.options)
        reader_init(&index->queries, &index->reading,
                    (record_sink){.reject = note_rejection, .context = index});
    return &index->queries;
}

static bool identify(fendex_index *index, span query, record *read) {
    reader *in = index_queries(index);
    span rest;
    index->asked_start = board_start();
    if (is_pgn_query(query)) {
        if (!query_read_pgn(index, query))
            return false;
        in->after_moves = index->takes_start ? index->asked_start : index->asked;
        reader_identify_played(in, read, &in->after_moves);
        return true;
    }
    if (span_starts(query, "http://") || span_starts(query, "https://"))
        return reader_reject_as(in, read, PROBLEM_NOT_FEN, query.data,
                                "the address holds no FEN and no moves; for a game, paste its PGN");
    if (!is_move_list(query))
        return reader_identify(in, read, query, (span){0}, &rest);
    board *position = &in->after_moves;
    *position = board_start();
    uint64_t played;
    problem found;
    span moves = skip_start_words(query);
    if (!moves_play(position, &moves, UNLIMITED, &played, (movetext){0}, &found))
        return reader_reject(in, read, &found);
    if (!played && skip_start_words(query).data == query.data)
        return reader_reject_as(in, read, PROBLEM_NOT_FEN, query.data, "expected a FEN or moves");
    line_parse(&index->asked_start, skip_start_words(query), &index->asked_moves);
    reader_identify_played(in, read, position);
    return true;
}

static database *shard_of(fendex_index *index, int64_t id) {
    return index_reader_shard(&index->set.reader, hash_part(id, index->set.shards));
}

/* Sets `found` for a key; its count is 0 where the index does not have it. */
static bool index_find(fendex_index *index, span key, ranked_position *found) {
    int64_t hash = hash_of(key);
    database *db = shard_of(index, hash);
    if (db)
        rows_find(db, hash, key, found);
    return !failed(index->error);
}

bool index_lacks_rows(fendex_index *index, const fendex_position *position) {
    const catalog *contents = &index->set.contents;
    if (!position->count)
        return contents->min_count && position->key[0];
    /* Only the stored totals tell of the first moves of side lines. */
    database *db = contents->places ? shard_of(index, position->id) : NULL;
    position_summary stored = {0};
    bool lacks = db && summary_read(db, position->id, &stored);
    buffer_free(&stored.moves);
    return lacks;
}

static bool walk_replay(fendex_index *index, span key) {
    game_filter *filter = &index->filter;
    if (!span_equal(key, span_of(filter->replayed_key)) && !game_filter_pass(filter, key))
        return false;
    buffer_free(&index->replay.window);
    index->replay = spill_cursor_at(&filter->replayed, 0, spill_size(&filter->replayed), 256 * KIB);
    return game_filter_enter(filter, 0);
}

static const occurrence *next_replayed(fendex_index *index) {
    uint32_t size;
    const char *at = spill_peek(&index->replay, sizeof size);
    if (at)
        memcpy(&size, at, sizeof size);
    if (!at || !(at = spill_peek(&index->replay, sizeof size + size)))
        return NULL;
    occurrence_unpack((span){at + sizeof size, size}, &index->replayed);
    spill_skip(&index->replay, sizeof size + size);
    return &index->replayed;
}

const occurrence *index_next_occurrence(fendex_index *index, index_walk *walk) {
    const occurrence *found;
    while ((found = index->walks_replay ? next_replayed(index) : walk_next_occurrence(walk)) &&
           !game_filter_holds(&index->filter, found))
        continue;
    return failed(index->error) ? NULL : found;
}

bool index_walk_position(fendex_index *index, const fendex_position *position, bool needs_all,
                         index_walk *walk) {
    span key = span_head(span_of(position->key), KEY_MAX);
    bool is_long = index->filter.is_on && position->count > ROWS_WORTH_PAGES;
    walk_begin(walk, &index->set.reader, (hash_range){position->id, position->id},
               WALK_OCCURRENCES | (is_long ? WALK_BY_PAGES : 0U));
    index->walks_replay = (needs_all || (index->filter.is_on && position->count)) &&
                          index_lacks_rows(index, position);
    if (index->walks_replay)
        return walk_replay(index, key);
    if (!position->count || !game_filter_enter(&index->filter, position->count))
        return false;
    bool has_id = walk_next_position(walk);
    if (has_id && span_equal(walk->position.key, key))
        return true;
    if (!has_id && position->id == hash_of(key))
        return false;
    /* In an index that was rebuilt since, a collision may have given the key another id. */
    walk_end(walk);
    ranked_position found;
    if (!index_find(index, key, &found) || !found.count)
        return false;
    walk_begin(walk, &index->set.reader, (hash_range){found.id, found.id}, WALK_OCCURRENCES);
    return walk_next_position(walk) != NULL;
}

bool index_find_id(fendex_index *index, int64_t id, ranked_position *found) {
    database *db = shard_of(index, id);
    if (!db || !rows_find_id(db, id, found))
        *found = (ranked_position){id};
    return !failed(index->error);
}

/* False unless the query is an id: as reports print it, or in decimal as SQL does. Sixteen digits
 * may be either. */
static bool find_as_id(fendex_index *index, span query) {
    char text[24] = "";
    span_copy(text, span_head(span_trim(query), sizeof text - 1));
    const char *hex = text + (span_starts(span_of(text), "0x") ? 2 : 0);
    const char *digits = text + (text[0] == '-');
    bool is_hex = strlen(hex) == 16 && strspn(hex, "0123456789abcdefABCDEF") == 16;
    bool is_decimal = strlen(digits) - 10 < 10 && !digits[strspn(digits, "0123456789")];
    if (is_decimal)
        index_find_id(index, strtoll(text, NULL, 10), &index->found);
    if (is_hex && !(is_decimal && index->found.count))
        index_find_id(index, (int64_t)strtoull(hex, NULL, 16), &index->found);
    return is_hex || is_decimal;
}

static void find_as_read(fendex_index *index, const record *read) {
    index->asked = *record_board(read);
    index->asked_image = record_image(read);
    index_find(index, read->key, &index->found);
}

/* A game that is Chess960 by its own tag keeps rights that its FEN alone would lose. */
static void find_as_chess960(fendex_index *index, span query) {
    record read = {.raw = query, .cache = &index->queries.cache};
    ranked_position found = {0};
    index->queries.is_chess960 = true;
    if (identify(index, query, &read) && index_find(index, read.key, &found) && found.count)
        find_as_read(index, &read);
    index->queries.is_chess960 = false;
    index->unreadable.code = NULL;
}

static fendex_status look_up(fendex_index *index, span query) {
    span text = query_in_address(buffer_assign(&index->query_text, query), &index->address_text);
    record read = {.raw = index->address_text.data == text.data ? text
                                                                : buffer_span(&index->query_text),
                   .cache = &index->queries.cache};
    if (!BUFFERS_OK(index->error, &index->query_text, &index->address_text))
        return FENDEX_NO_MEMORY;
    index->asked_moves.size = 0;
    index->asked_image = IMAGE_SAME;
    if (find_as_id(index, query)) {
        key_board(span_of(index->found.key), &index->asked);
    } else if (identify(index, skip_gaps(read.raw), &read)) {
        find_as_read(index, &read);
        if (!index->found.count && (read.dropped & DROPPED_CHESS960) &&
            !index->reading.rules.chess960)
            find_as_chess960(index, skip_gaps(read.raw));
    } else if (!failed(index->error)) {
        return FENDEX_UNREADABLE;
    }
    if (failed(index->error))
        return index_status(index);
    index->position = (fendex_position){index->found.id, index->found.key, index->found.count};
    return index->found.count ? FENDEX_OK : FENDEX_NOT_FOUND;
}

fendex_status fendex_index_lookup(fendex_index *index, const char *query, size_t size,
                                  const fendex_position **position) {
    *position = NULL;
    if (!index_enter(index))
        return index_status(index);
    fendex_status status = look_up(index, (span){query, size});
    fendex_index_release(index);
    if (status == FENDEX_OK || status == FENDEX_NOT_FOUND)
        *position = &index->position;
    return status;
}

fendex_status index_apply_filter(fendex_index *index, const char *expression, bool needs_terms) {
    if (!index_enter(index))
        return index_status(index);
    if (expression || index->filter.is_on)
        index->summarized_key[0] = '\0';
    if (game_filter_set(&index->filter, expression) && expression) {
        if (!index_set_stores_games(&index->set))
            fail(index->error, FENDEX_BAD_USAGE, "%s stores no games, which --where selects here",
                 index->path);
        else if (needs_terms)
            game_filter_check(&index->filter);
    }
    index->filter.is_on &= !failed(index->error);
    return index_leave(index);
}

fendex_status fendex_index_filter(fendex_index *index, const char *expression) {
    return index_apply_filter(index, expression, true);
}

bool index_has_names(fendex_index *index) {
    bool has_any = false;
    for (size_t shard = 0; shard < index->set.shards && !has_any; shard++) {
        database *db = index_reader_shard(&index->set.reader, shard);
        has_any = db && names_exist(db);
    }
    return has_any;
}

bool index_append_name(fendex_index *index, span key, buffer *to) {
    database *db = shard_of(index, hash_of(key));
    sql_value row[NAME_COLUMNS];
    bool has_name = db && name_read(db, key, row);
    append_terminated(to, has_name ? row[NAME_ECO].bytes : span_of(""));
    append_terminated(to, has_name ? row[NAME_NAME].bytes : span_of(""));
    return buffer_ok(to, index->error) && !failed(index->error);
}

bool index_find_name(fendex_index *index, span key, span *eco, span *name) {
    buffer *room = &index->name_text;
    room->size = 0;
    if (!index_append_name(index, key, room))
        return false;
    span texts = {room->data, room->size};
    *eco = take_terminated(&texts);
    *name = take_terminated(&texts);
    return true;
}

fendex_status fendex_index_name(fendex_index *index, const fendex_position *position,
                                fendex_text *eco, fendex_text *name) {
    *eco = *name = span_of("");
    if (!index_enter(index))
        return index_status(index);
    index_find_name(index, span_of(position->key), eco, name);
    return index_leave(index);
}
