/* The moves played from a position. */
#include "query/index.h"

#include <stdlib.h>

typedef struct {
    move played;
    uint64_t games;
    uint64_t results[4];
    char uci[MOVE_TEXT_ROOM];
} move_tally;

struct fendex_move_cursor {
    char key[FENDEX_KEY_CAPACITY];
    key_rules rules;
    buffer tallies;
    size_t next;
    fendex_move current;
};

static void count_move(buffer *tallies, const occurrence *found) {
    size_t number = 0;
    size_t count = BUFFER_COUNT(move_tally, tallies);
    while (number < count && BUFFER_ITEMS(move_tally, tallies)[number].played != found->next)
        number++;
    if (number == count) {
        move_tally added = {.played = found->next};
        move_write_uci(found->next, added.uci);
        BUFFER_PUSH(tallies, &added);
    }
    if (tallies->failed)
        return;
    move_tally *counted = &BUFFER_ITEMS(move_tally, tallies)[number];
    counted->games++;
    counted->results[found->result]++;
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

static bool count_moves(fendex_index *index, const fendex_position *position,
                        fendex_move_cursor *into) {
    span_copy(into->key, span_head(span_of(position->key), KEY_MAX));
    into->rules = index->set.contents.rules;
    index_walk walk;
    if (index_walk_position(index, position, &walk))
        for (const occurrence *found; (found = walk_next_occurrence(&walk));)
            if (found->counts_move)
                count_move(&into->tallies, found);
    walk_end(&walk);
    if (into->tallies.size)
        qsort(into->tallies.data, BUFFER_COUNT(move_tally, &into->tallies), sizeof(move_tally),
              most_played_first);
    return buffer_ok(&into->tallies, index->error) && !failed(index->error);
}

fendex_status fendex_moves_open(fendex_index *index, const fendex_position *position,
                                fendex_move_cursor **cursor) {
    *cursor = NULL;
    if (!index_enter(index))
        return failure_status(index->error);
    fendex_move_cursor *opened = allocate(1, sizeof *opened, index->error);
    if (opened && count_moves(index, position, opened))
        *cursor = opened;
    else
        fendex_moves_close(opened);
    fendex_index_release(index);
    return *cursor ? FENDEX_OK : failure_status(index->error);
}

fendex_status fendex_moves_next(fendex_move_cursor *cursor, const fendex_move **next) {
    *next = NULL;
    if (cursor->next == BUFFER_COUNT(move_tally, &cursor->tallies))
        return FENDEX_END;
    const move_tally *counted = &BUFFER_ITEMS(move_tally, &cursor->tallies)[cursor->next++];
    cursor->current = (fendex_move){.games = counted->games,
                                    .white = counted->results[RESULT_WHITE],
                                    .draws = counted->results[RESULT_DRAW],
                                    .black = counted->results[RESULT_BLACK]};
    name_move(cursor->key, &cursor->rules, counted, &cursor->current);
    *next = &cursor->current;
    return FENDEX_OK;
}

void fendex_moves_close(fendex_move_cursor *cursor) {
    if (cursor)
        buffer_free(&cursor->tallies);
    free(cursor);
}
