/* The moves played from a position. */
#include "index/query/index.h"

#include <stdlib.h>

struct fendex_move_cursor {
    buffer moves;
    buffer names;
    size_t next;
    span names_left;
};

static void summarize_matches(fendex_index *index, index_walk *walk) {
    const catalog *contents = &index->set.contents;
    int64_t last = 0;
    for (const occurrence *found; (found = index_next_occurrence(index, walk));) {
        summary_add(&index->summary, contents, found);
        index->matching_games += game_id(found->source, found->game) != last;
        last = game_id(found->source, found->game);
    }
}

const position_summary *index_summary(fendex_index *index, const fendex_position *position) {
    position_summary *summary = &index->summary;
    if (position->count && strcmp(index->summarized_key, position->key) == 0)
        return summary;
    index->summarized_key[0] = '\0';
    summary_reset(summary);
    index_walk walk;
    index->matching_games = 0;
    bool has_rows = index_walk_position(index, position, false, &walk);
    index->is_summary_of_rows = has_rows;
    if (has_rows && index->filter.is_on)
        summarize_matches(index, &walk);
    else if (has_rows)
        walk_summarize(&walk, summary);
    walk_end(&walk);
    if (!buffer_ok(&summary->moves, index->error) || failed(index->error))
        return NULL;
    *span_copy(index->summarized_key, span_head(span_of(position->key), KEY_MAX)) = '\0';
    return summary;
}

const position_summary *index_summary_of_key(fendex_index *index, span key) {
    char text[FENDEX_KEY_CAPACITY];
    *span_copy(text, key) = '\0';
    const position_summary *summary =
        index_summary(index, &(fendex_position){hash_of(key), text, 1});
    return index->is_summary_of_rows ? summary : NULL;
}

static int most_played_first(const void *first, const void *second) {
    const fendex_move *a = first;
    const fendex_move *b = second;
    return a->games != b->games ? THREE_WAY(b->games, a->games) : strcmp(a->uci, b->uci);
}

/* With --ignore turn, either side may have moved. NULL_MOVE unless it is legal. */
static move find_legal(board *position, const char *uci) {
    int from = square_named(uci[0], uci[1]);
    if (from != NO_SQUARE && position->letters[from])
        position->turn = side_of(position->letters[from]);
    return first_legal_move(position, span_of(uci));
}

fendex_move move_turned(fendex_move of, board position, int image) {
    for (size_t i = 0; of.uci[0] != '0' && i < 4; i += 2) {
        int square = square_named(of.uci[i], of.uci[i + 1]) ^ image;
        of.uci[i] = (char)('a' + square % 8);
        of.uci[i + 1] = (char)('1' + square / 8);
    }
    uint64_t white = of.white;
    of.white = image & IMAGE_FLIP ? of.black : white;
    of.black = image & IMAGE_FLIP ? white : of.black;
    move legal = find_legal(&position, of.uci);
    memcpy(of.san, of.uci, sizeof of.san);
    if (legal != NULL_MOVE || of.uci[0] == '0')
        move_write_san(&position, legal, of.san);
    return of;
}

bool summary_append_moves(const position_summary *summary, const board *turned, int image,
                          buffer *to, failure *error) {
    for (EACH_ITEM(move_total, total, &summary->moves)) {
        fendex_move about = {
            .games = games_of(total),
            .white = total->results[RESULT_WHITE],
            .draws = total->results[RESULT_DRAW],
            .black = total->results[RESULT_BLACK],
            .rating = total->rated ? (total->ratings + total->rated / 2) / total->rated : 0};
        move_write_uci((move)total->move, about.uci);
        BUFFER_PUSH(to, (fendex_move[]){move_turned(about, *turned, image)});
    }
    buffer_sort(to, sizeof(fendex_move), most_played_first);
    return buffer_ok(to, error) && !failed(error);
}

/* That of the position which the move leads to. */
static void list_name(fendex_index *index, board position, const fendex_move *played,
                      fendex_move_cursor *into) {
    position_key after = {.size = 0};
    move legal = find_legal(&position, played->uci);
    if (legal != NULL_MOVE || played->uci[0] == '0') {
        move_play(&position, legal);
        key_make(&position, &index->set.contents.rules, &after);
    }
    index_append_name(index, key_span(&after), &into->names);
}

fendex_status fendex_moves_open(fendex_index *index, const fendex_position *position,
                                fendex_move_cursor **cursor) {
    *cursor = NULL;
    if (!index_enter(index))
        return index_status(index);
    fendex_move_cursor *opened = allocate(1, sizeof *opened, index->error);
    board before = {.ep = NO_SQUARE};
    key_board(span_of(position->key), &before);
    if (opened && index_summary(index, position) &&
        summary_append_moves(&index->summary, &before, IMAGE_SAME, &opened->moves, index->error)) {
        for (EACH_ITEM(fendex_move, played, &opened->moves))
            list_name(index, before, played, opened);
        opened->names_left = buffer_span(&opened->names);
    }
    if (failed(index->error))
        fendex_moves_close(opened);
    else
        *cursor = opened;
    return index_leave(index);
}

fendex_status fendex_moves_next(fendex_move_cursor *cursor, const fendex_move **next) {
    *next = NULL;
    if (cursor->next == BUFFER_COUNT(fendex_move, &cursor->moves))
        return FENDEX_END;
    fendex_move *listed = &BUFFER_ITEMS(fendex_move, &cursor->moves)[cursor->next++];
    listed->eco = take_terminated(&cursor->names_left);
    listed->name = take_terminated(&cursor->names_left);
    *next = listed;
    return FENDEX_OK;
}

void fendex_moves_close(fendex_move_cursor *cursor) {
    if (!cursor)
        return;
    BUFFERS_FREE(&cursor->moves, &cursor->names);
    free(cursor);
}
