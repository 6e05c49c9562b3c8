#include "search/search.h"

static bool check_stores_games(fendex_job *job, fendex_index *index) {
    database *db = index_reader_shard(&index->set.reader, 0);
    if (!db || index_set_stores_games(&index->set))
        return db != NULL;
    return fail(&job->error, FENDEX_BAD_USAGE,
                "%s %s; build it again from the games: fendex index GAMES.pgn -o DB --force",
                index->path,
                db->version > 1 ? "stores no games" : "has format 1, which stores no games");
}

static void warn_of_unstored_games(fendex_job *job, const catalog *contents) {
    for (size_t id = 1; id <= catalog_source_count(contents); id++) {
        const source_info *each = catalog_source(contents, id);
        /* Only a source from before format 2 has no selection. */
        if (each->path[0] && !each->stores_games && !each->selection && each->counts.records) {
            job_notice(job, false, "no games are stored for %s; if it has any, index it again",
                       each->path);
            return;
        }
    }
}

static bool print_loaded(printer *to, fendex_index *index, stored_game *game) {
    if (!game_load_moves(index, game))
        return false;
    game_print(to, game);
    printer_relieve(to);
    return true;
}

static uint64_t print_games_at(fendex_job *job, fendex_index *index, const char *query,
                               printer *to) {
    const fendex_position *position;
    fendex_game_cursor *games;
    uint64_t written = 0;
    if (fendex_index_lookup(index, query, strlen(query), &position) == FENDEX_UNREADABLE)
        fail(&job->error, FENDEX_BAD_USAGE, "the query is unreadable: %s",
             index->unreadable.message);
    index->lists_all_games = true;
    if (!position || fendex_games_open(index, position, job->options.limit, &games) != FENDEX_OK)
        return 0;
    for (const fendex_game *next; written < job->options.limit &&
                                  fendex_games_next(games, &next) == FENDEX_OK &&
                                  print_loaded(to, index, &games->current);)
        written++;
    fendex_games_close(games);
    if (!position->count && !written && !failed(&job->error))
        job_notice(job, false, "the position is not in the index");
    warn_of_unstored_games(job, &index->set.contents);
    return written;
}

static uint64_t print_games_anywhere(fendex_job *job, fendex_index *index, printer *to) {
    stored_game game = {0};
    uint64_t written = 0;
    game_rows all;
    game_rows_open(&all, index_reader_shard(&index->set.reader, 0), ALL_HASHES, false);
    for (bool holds;
         written < job->options.limit && game_filter_next(&index->filter, &all, &holds);)
        written += holds && game_load(index, all.row[GAME_ID].number, true, &game) &&
                   print_loaded(to, index, &game);
    game_rows_close(&all);
    game_free(&game);
    warn_of_unstored_games(job, &index->set.contents);
    return written;
}

uint64_t search_index(fendex_job *job, printer *to) {
    uint64_t written = 0;
    fendex_index *index = job_open_index(job, job->queried_index, true);
    if (index && index_enter(index) && check_stores_games(job, index) &&
        game_filter_set(&index->filter, job->options.where) && game_filter_check(&index->filter)) {
        written = path_count(&job->queries)
                      ? print_games_at(job, index, path_at(&job->queries, 0), to)
                      : print_games_anywhere(job, index, to);
        game_filter_check(&index->filter);
    }
    fendex_index_close(index);
    return written;
}
