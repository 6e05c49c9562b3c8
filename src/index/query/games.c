#include "index/query/games.h"

#include "forms/writing.h"

bool game_load(fendex_index *index, int64_t id, bool is_listed, stored_game *into) {
    const catalog *contents = &index->set.contents;
    database *db = index_reader_shard(&index->set.reader, 0);
    sql_value row[GAME_COLUMNS];
    if (!db || !(is_listed ? game_read : game_find)(db, id, GAME_HEADING_COLUMNS, row) ||
        !game_check_heading(db, contents, row))
        return false;
    into->tags.size = 0;
    game_append_tags(row, &into->tags);
    if (!buffer_ok(&into->tags, index->error))
        return false;
    span tags = buffer_span(&into->tags);
    into->whole = (whole_game){.result = RESULT_UNKNOWN};
    result_parse(row[GAME_RESULT].bytes, &into->whole.result);
    into->about = (fendex_game){.id = id,
                                .plies = (uint64_t)row[GAME_PLIES].number,
                                .source = catalog_source(contents, game_source(id))->path,
                                .line = (uint64_t)row[GAME_LINE].number,
                                .white = tag_value(tags, "White"),
                                .black = tag_value(tags, "Black"),
                                .date = tag_value(tags, "Date"),
                                .event = tag_value(tags, "Event"),
                                .white_elo = (uint64_t)row[GAME_WHITE_ELO].number,
                                .black_elo = (uint64_t)row[GAME_BLACK_ELO].number,
                                .result = result_text(into->whole.result)};
    return true;
}

bool game_load_moves(fendex_index *index, stored_game *into) {
    database *db = index_reader_shard(&index->set.reader, 0);
    sql_value row[GAME_COLUMNS];
    if (!db || !game_read(db, into->about.id, GAME_COLUMNS, row) ||
        !game_read_moves(db, row, &into->start, &into->moves))
        return false;
    into->whole.start = &into->start;
    into->whole.moves = BUFFER_ITEMS(move, &into->moves);
    into->whole.plies = into->whole.all_plies = (uint32_t)BUFFER_COUNT(move, &into->moves);
    return true;
}

void game_print(printer *to, const stored_game *game) {
    print_game(to, buffer_span(&game->tags), &game->whole, CASTLING_XFEN, NULL);
}

void game_free(stored_game *freed) {
    BUFFERS_FREE(&freed->tags, &freed->moves);
}

/* Returns how many games it has found. */
static uint64_t rank_all(fendex_game_cursor *cursor, const fendex_position *position,
                         bool needs_all) {
    fendex_index *index = cursor->head.index;
    index_walk walk;
    uint64_t count = 0;
    int64_t last = 0;
    sorter_reset(&cursor->head.ranked);
    bool has_rows = index_walk_position(index, position, needs_all, &walk);
    for (const occurrence *found; has_rows && (found = index_next_occurrence(index, &walk));) {
        top_game game = {game_id(found->source, found->game), (uint32_t)found->ply, found->rating};
        if (!is_in_stored_game(&index->set.contents, found) || game.id == last)
            continue;
        last = game.id;
        count++;
        /* By rating, source and number. */
        sorter_add(&cursor->head.ranked, (int64_t)(RATING_MAX - game.rating) << 51 | game.id >> 32,
                   (uint32_t)game.id, span_of(""), BYTES_OF(&game));
    }
    walk_end(&walk);
    sorter_sort(&cursor->head.ranked);
    return count;
}

fendex_status fendex_games_open(fendex_index *index, const fendex_position *position,
                                uint64_t limit, fendex_game_cursor **cursor) {
    fendex_game_cursor *opened = *cursor = cursor_open(index, sizeof *opened, limit);
    if (!opened || !index_set_stores_games(&index->set))
        return index_status(index);
    /* The top games of a lookup must not cost a pass over all games. */
    bool wants_more = opened->head.left > TOP_GAMES;
    bool may_replay = (wants_more || index->lists_all_games) && index_lacks_rows(index, position);
    if (may_replay || (wants_more && position->count > TOP_GAMES)) {
        if (rank_all(opened, position, false) < opened->head.left && may_replay &&
            !index->walks_replay)
            rank_all(opened, position, true);
    } else if (index_summary(index, position)) {
        opened->top_count = index->summary.top_count;
        memcpy(opened->top, index->summary.top, sizeof opened->top);
    }
    if (failed(index->error)) {
        fendex_games_close(opened);
        *cursor = NULL;
    }
    return index_status(index);
}

static bool take_next(fendex_game_cursor *cursor, top_game *next) {
    if (cursor->next_top < cursor->top_count) {
        *next = cursor->top[cursor->next_top++];
        return true;
    }
    const entry *ranked = sorter_next(&cursor->head.ranked);
    if (ranked)
        memcpy(next, entry_payload(ranked).data, sizeof *next);
    return ranked;
}

fendex_status fendex_games_next(fendex_game_cursor *cursor, const fendex_game **next) {
    top_game game;
    *next = NULL;
    if (cursor_enter(&cursor->head) && cursor->head.left && take_next(cursor, &game) &&
        game_load(cursor->head.index, game.id, true, &cursor->current)) {
        cursor->current.about.ply = game.ply;
        *next = &cursor->current.about;
    }
    return cursor_end_step(&cursor->head, *next);
}

fendex_status fendex_games_pgn(fendex_game_cursor *cursor, fendex_text *pgn) {
    fendex_index *index = cursor->head.index;
    cursor->pgn.text.size = 0;
    if (cursor->head.status == FENDEX_OK && !cursor->current.about.id)
        fail(index->error, FENDEX_BAD_USAGE, "take a game from the cursor first");
    else if (cursor_enter(&cursor->head) && game_load_moves(index, &cursor->current))
        game_print(&cursor->pgn, &cursor->current);
    buffer_ok(&cursor->pgn.text, index->error);
    *pgn = buffer_span(&cursor->pgn.text);
    return cursor->head.status == FENDEX_OK ? index_status(index) : cursor->head.status;
}

void fendex_games_close(fendex_game_cursor *cursor) {
    if (!cursor)
        return;
    game_free(&cursor->current);
    buffer_free(&cursor->pgn.text);
    cursor_close(&cursor->head);
}

static bool visit_row(fendex_index *index, database *db, const sql_value *row,
                      stored_game_fn *visit, void *context) {
    game_player *player = &index->filter.player;
    return game_check_heading(db, &index->set.contents, row) && player_load(player, row) &&
           player_load_moves(player) && visit(context, player);
}

static void visit_all(fendex_index *index, database *db, stored_game_fn *visit, void *context) {
    game_rows all;
    game_rows_open(&all, db, ALL_HASHES, false);
    for (bool holds = true; index->filter.is_on ? game_filter_next(&index->filter, &all, &holds)
                                                : game_rows_next(&all);)
        if (holds && !visit_row(index, db, all.row, visit, context))
            break;
    game_rows_close(&all);
}

bool index_each_game(fendex_index *index, const fendex_position *position, uint64_t limit,
                     stored_game_fn *visit, void *context) {
    database *db = index_reader_shard(&index->set.reader, 0);
    fendex_game_cursor *games = NULL;
    sql_value row[GAME_COLUMNS];
    index->lists_all_games = true;
    if (db && position)
        fendex_games_open(index, position, limit, &games);
    else if (db)
        visit_all(index, db, visit, context);
    index->lists_all_games = false;
    for (const fendex_game *next; games && fendex_games_next(games, &next) == FENDEX_OK && next;)
        if (!game_read(db, next->id, GAME_COLUMNS, row) ||
            !visit_row(index, db, row, visit, context))
            break;
    fendex_games_close(games);
    return !failed(index->error);
}

bool print_played_game(printer *to, fendex_index *index, game_player *game) {
    buffer *room = &index->name_text;
    board start;
    if (!game_read_moves(index_reader_shard(&index->set.reader, 0), game->row, &start, room))
        return false;
    room->size = 0;
    game_append_tags(game->row, room);
    if (buffer_ok(room, index->error))
        print_game(to, buffer_span(room), &game->game.whole, CASTLING_XFEN, NULL);
    return !failed(index->error);
}
