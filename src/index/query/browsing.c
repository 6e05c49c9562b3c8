#include "index/query/browsing.h"

#include "record/player_names.h"

static void count_player(buffer *counts, span name) {
    for (EACH_ITEM(player_count, each, counts))
        if (span_equal(buffer_span(&each->name), name)) {
            each->games++;
            return;
        }
    if (BUFFER_COUNT(player_count, counts) == NAMES_LISTED)
        return;
    player_count *added = buffer_extend(counts, sizeof *added);
    if (!added)
        return;
    *added = (player_count){.games = 1};
    buffer_assign(&added->name, name);
    counts->failed |= added->name.failed;
}

static int most_games_first(const void *first, const void *second) {
    const player_count *a = first;
    const player_count *b = second;
    return a->games != b->games ? THREE_WAY(b->games, a->games)
                                : span_compare(buffer_span(&a->name), buffer_span(&b->name));
}

bool index_count_players(fendex_index *index, span asked, buffer *into) {
    char rooms[2][PLAYER_MAX];
    failure lacking_locale = {0}; /* then only ASCII letters are compared */
    span words = player_words(asked, ACCOUNTS_STAY_WHOLE, rooms[0], &lacking_locale);
    database *db = index_reader_shard(&index->set.reader, 0);
    if (!db || !words.size)
        return db;
    game_rows games;
    game_rows_open(&games, db, ALL_HASHES, false);
    while (game_rows_next(&games) && game_check_heading(db, &index->set.contents, games.row))
        for (size_t side = GAME_WHITE; side <= GAME_BLACK; side++) {
            span name = games.row[side].bytes;
            if (name.size &&
                players_match(player_words(name, ACCOUNTS_STAY_WHOLE, rooms[1], &lacking_locale),
                              words))
                count_player(into, name);
        }
    game_rows_close(&games);
    buffer_sort(into, sizeof(player_count), most_games_first);
    return buffer_ok(into, index->error) && !failed(index->error);
}

void player_counts_free(buffer *freed) {
    for (EACH_ITEM(player_count, each, freed))
        buffer_free(&each->name);
    buffer_free(freed);
}

typedef struct {
    int64_t ranks[TOP_GAMES + 1];
    top_game games[TOP_GAMES + 1];
    size_t count;
} latest_games;

/* Of two games of one day, the later in the input is taken for the later. */
static void add_if_late(latest_games *to, int64_t rank, top_game game) {
    size_t at = to->count;
    for (; at && rank <= to->ranks[at - 1]; at--) {
        to->ranks[at] = to->ranks[at - 1];
        to->games[at] = to->games[at - 1];
    }
    to->ranks[at] = rank;
    to->games[at] = game;
    to->count = MIN(to->count + 1, TOP_GAMES);
}

size_t index_recent_games(fendex_index *index, const fendex_position *position,
                          top_game into[TOP_GAMES]) {
    const catalog *contents = &index->set.contents;
    database *db = index_reader_shard(&index->set.reader, 0);
    where *date = db ? where_parse("date", "sort", index->error) : NULL;
    if (!date)
        return 0;
    game_player player;
    player_init(&player, &index->reading, index->error);
    player.path = index->path;
    latest_games latest = {0};
    index_walk walk;
    int64_t last = -1;
    bool has_rows = index_walk_position(index, position, true, &walk);
    for (const occurrence *found; has_rows && (found = index_next_occurrence(index, &walk));) {
        top_game game = {game_id(found->source, found->game), (uint32_t)found->ply, found->rating};
        sql_value row[GAME_COLUMNS];
        if (!is_in_stored_game(contents, found) || game.id == last)
            continue;
        last = game.id;
        if (!game_read(db, game.id, GAME_COLUMNS, row) || !game_check_heading(db, contents, row) ||
            !player_load(&player, row) || !player_load_moves(&player))
            break;
        int64_t rank = where_rank(date, record_at_ply(&player.maker, 0), true, &player.terms);
        if (rank != INT64_MAX)
            add_if_late(&latest, rank, game);
    }
    walk_end(&walk);
    player_free(&player);
    where_free(date);
    memcpy(into, latest.games, latest.count * sizeof *into);
    return latest.count;
}
