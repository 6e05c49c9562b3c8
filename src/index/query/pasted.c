#include "index/query/pasted.h"

#include "forms/line_text.h"

span query_in_address(span query, buffer *room) {
    static const char MOVES_PATH[] = "/pgn/";
    query = span_trim(query);
    if (!span_starts(query, "http://") && !span_starts(query, "https://") &&
        !span_starts(query, "lichess.org/"))
        return query;
    buffer decoded = {0};
    span text = prose_decode(query, &decoded);
    span placement = prose_find_placement(text);
    const char *moves = memmem(text.data, text.size, MOVES_PATH, sizeof MOVES_PATH - 1);
    if (placement.size)
        text = prose_take_fen(span_between(placement.data, span_end(text)), placement.size);
    else if (moves)
        text = span_between(moves + sizeof MOVES_PATH - 1, span_end(text));
    text = buffer_assign(room, placement.size || moves ? text_take_part(&text, "?#") : text);
    for (size_t i = 0; (placement.size || moves) && i < text.size; i++)
        if (text.data[i] == '_' || text.data[i] == '+')
            room->data[i] = ' ';
    room->failed |= decoded.failed;
    buffer_free(&decoded);
    return text;
}

bool is_pgn_query(span query) {
    bool starts_with_tag =
        query.size > 1 && query.data[0] == '[' && is_letter(query.data[1]) && span_find(query, '"');
    return starts_with_tag ||
           (span_starts(query, "1.") && (span_find(query, '{') || span_find(query, '(')));
}

typedef struct {
    fendex_index *index;
    bool is_answered;
    bool is_read;
} pgn_query;

static void take_game(void *context, const record *read) {
    pgn_query *own = context;
    const whole_game *whole = read->game.whole;
    if (own->is_answered)
        return;
    own->is_answered = own->is_read = true;
    own->index->asked_start = *whole->start;
    own->index->asked = *whole->end;
    buffer_assign(&own->index->asked_moves,
                  (span){(const char *)whole->moves, whole->plies * sizeof(move)});
}

static void refuse_game(void *context, const rejection *rejected) {
    pgn_query *own = context;
    if (!own->is_answered)
        index_refuse_query(own->index, rejected->code, rejected->fault_column, rejected->message);
    own->is_answered = true;
}

bool query_read_pgn(fendex_index *index, span query) {
    read_options options = {.rules = index->reading.rules,
                            .simd = index->reading.simd,
                            .from = "pgn",
                            .take = TAKE_START,
                            .max_ply = UNLIMITED,
                            .no_labels = true};
    pgn_query own = {index};
    layout shape = {0};
    reader in;
    reader_init(&in, &options, (record_sink){take_game, refuse_game, .context = &own});
    if (layout_detect(query, "the query", &options, &shape, index->error))
        reader_read(&in, &shape, &(chunk){query, {.line = 1}, true, true});
    if (!own.is_answered)
        index_refuse_query(index, PROBLEM_NOT_FEN, 1, "the text holds no game");
    reader_ok(&in, index->error);
    reader_free(&in);
    layout_free(&shape);
    return own.is_read;
}
