/* Finding one position, and the moves played from it. */
#include "chess/fen_text.h"
#include "chess/placement.h"
#include "formats/reader.h"
#include "query/index.h"

#include <stdlib.h>

static void report_rejection(void *context, const rejection *rejected) {
    job_problem(context, &(fendex_problem){"query", 0, rejected->fault_column, true,
                                           problem_name(rejected->code), rejected->message,
                                           problem_hint(rejected->code)});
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

static bool identify(fendex_index *index, span query, record *read) {
    static const layout ALL_MOVES = {.play = UNLIMITED};
    reader *in = &index->queries;
    in->options = &index->job->options.reading;
    in->layout = &ALL_MOVES;
    in->sink = (record_sink){.reject = report_rejection, .context = index->job};
    span rest;
    if (!is_move_list(query))
        return reader_identify(in, read, query, (span){0}, &rest);
    board position = board_start();
    uint64_t played;
    problem found;
    if (!moves_play(&position, skip_start_words(query), UNLIMITED, &played, &found))
        return reader_reject(in, read, &found);
    if (!played && skip_start_words(query).data == query.data)
        return reader_reject_as(in, read, PROBLEM_NOT_FEN, query.data, "expected a FEN or moves");
    reader_identify_played(in, read, &position);
    return true;
}

fendex_status fendex_index_lookup(fendex_index *index, const char *query, size_t size,
                                  const fendex_position **position) {
    failure *error = &index->job->error;
    *position = NULL;
    record read = {.raw = buffer_assign(&index->query_text, (span){query, size})};
    if (!buffer_ok(&index->query_text, error) || failed(error))
        return failure_status(error);
    if (!identify(index, skip_gaps(read.raw), &read))
        return FENDEX_UNREADABLE;
    int64_t hash = hash_of(read.key);
    database *db = index_reader_shard(&index->set.reader, hash_part(hash, index->set.shards));
    if (db)
        rows_find(db, hash, read.key, &index->found);
    if (failed(error))
        return failure_status(error);
    index->position = (fendex_position){index->found.id, index->found.key, index->found.count};
    *position = &index->position;
    return index->found.count ? FENDEX_OK : FENDEX_NOT_FOUND;
}

typedef struct {
    move played;
    uint64_t games;
    uint64_t results[4];
    char uci[MOVE_TEXT_ROOM];
} move_tally;

static bool count_move(void *context, const stored_position *position, uint64_t row,
                       const occurrence *found) {
    (void)position, (void)row;
    fendex_index *index = context;
    if (!(found->step & STEP_COUNTS_MOVE))
        return true;
    move played = (move)(found->step >> STEP_MOVE_SHIFT & 0x7FFF);
    size_t number = 0;
    size_t count = BUFFER_COUNT(move_tally, &index->moves);
    while (number < count && BUFFER_ITEMS(move_tally, &index->moves)[number].played != played)
        number++;
    if (number == count) {
        move_tally added = {.played = played};
        move_write_uci(played, added.uci);
        BUFFER_PUSH(&index->moves, &added);
        if (!buffer_ok(&index->moves, &index->job->error))
            return false;
    }
    move_tally *counted = &BUFFER_ITEMS(move_tally, &index->moves)[number];
    counted->games++;
    counted->results[found->step >> STEP_RESULT_SHIFT & 3]++;
    return true;
}

static int most_played_first(const void *first, const void *second) {
    const move_tally *a = first;
    const move_tally *b = second;
    return a->games != b->games ? (a->games < b->games) - (a->games > b->games)
                                : strcmp(a->uci, b->uci);
}

/* A key that ignores a field may not allow the move. Then it stays in UCI. */
static void name_move(const char *key, const key_rules *rules, const move_tally *counted,
                      fendex_move *named) {
    memcpy(named->uci, counted->uci, sizeof named->uci);
    memcpy(named->san, counted->uci, sizeof named->san);
    board position;
    move legal;
    problem found;
    if (!key_board(span_of(key), &position))
        return;
    if (rules->ignore & IGNORE_TURN)
        position.turn = side_of(position.letters[move_from(counted->played)]);
    if (move_parse(&position, span_of(counted->uci), &legal, &found))
        move_write_san(&position, legal, named->san);
}

fendex_status fendex_index_moves(fendex_index *index, const fendex_position *position,
                                 fendex_move_fn *call, void *context) {
    index->moves.size = 0;
    if (!position->count || !index_occurrences(index, position->id, count_move, index) ||
        !index->moves.size)
        return job_status(index->job);
    move_tally *moves = BUFFER_ITEMS(move_tally, &index->moves);
    size_t count = BUFFER_COUNT(move_tally, &index->moves);
    qsort(moves, count, sizeof *moves, most_played_first);
    for (size_t i = 0; i < count; i++) {
        fendex_move named = {.games = moves[i].games,
                             .white = moves[i].results[RESULT_WHITE],
                             .draws = moves[i].results[RESULT_DRAW],
                             .black = moves[i].results[RESULT_BLACK]};
        name_move(position->key, &index->set.contents.rules, &moves[i], &named);
        if (!call(context, &named))
            break;
    }
    return job_status(index->job);
}
