/* Tells what a table's rows with moves are: puzzles, games, lines of play, or only positions that
 * have some moves beside them. */
#include "chess/attacks.h"
#include "forms/pgn/game.h"
#include "forms/table/row.h"

#define ROWS_ENOUGH 200
#define PLIES_TRIED 64
/* A list of a position's legal moves fails at its second, and a side line may come soon after. */
#define PLIES_ENOUGH 4

typedef struct {
    size_t rows;
    size_t playing;
    size_t elsewhere; /* with a FEN other than the usual start */
    size_t fenless;   /* with moves, which start as usual */
    size_t even;      /* with an even number of moves that play from there */
    size_t mates;     /* of those */
    size_t of_games;  /* with a player or a result */
    size_t scored;
} row_survey;

static uint64_t plies_from(board *position, span moves, const reader *in, uint64_t most) {
    uint64_t played;
    moves_play(position, &moves, most, &played, (movetext){.letters = in->options->letters},
               &(problem){0});
    return played;
}

static bool is_usual_start(const board *position) {
    board usual = board_start();
    return position->turn == WHITE && memcmp(position->letters, usual.letters, 64) == 0;
}

bool row_starts_as_usual(const reader *in, const board *written, span moves) {
    if (is_usual_start(written))
        return false;
    uint64_t own = plies_from((board[]){*written}, moves, in, 16);
    return own < 16 && plies_from((board[]){board_start()}, moves, in, 16) > own;
}

static bool ends_in_result(span moves) {
    game_result result = RESULT_UNKNOWN;
    span last = {0};
    for (span word; (word = text_take_word(&moves)).size;)
        last = word;
    return last.size && result_parse(last, &result) && result;
}

static void note_moves(row_survey *seen, const reader *in, span fen_text, span moves) {
    size_t count = 0;
    for (span left = moves; count < PLIES_TRIED && moves_take_word(&left).size;)
        count++;
    fen parsed;
    bool is_elsewhere =
        fen_parse(fen_text, true, &parsed, &(problem){0}) && !is_usual_start(&parsed.position);
    seen->rows += count || is_elsewhere;
    seen->elsewhere += is_elsewhere;
    if (!count)
        return;
    if (!is_elsewhere) {
        seen->fenless += !span_find(fen_text, '/');
        span first = moves_first_word(moves);
        seen->playing +=
            looks_like_move(span_from(first, first.size == 3)) || looks_like_move(first);
        return;
    }
    fen_resolve_castling(&parsed, true);
    uint64_t own = plies_from(&parsed.position, moves, in, PLIES_TRIED);
    uint64_t usual = plies_from((board[]){board_start()}, moves, in, PLIES_ENOUGH);
    seen->playing += MAX(own, usual) >= MIN(count, PLIES_ENOUGH);
    if (own < count || count % 2)
        return;
    seen->even++;
    seen->mates += checkers(&parsed.position, parsed.position.turn) &&
                   !legal_moves(&parsed.position, (move[MOVES_MAX]){0});
}

void row_survey_add(reader *in, const record *row, span fen_text, span moves) {
    row_survey *seen = in->sink.context;
    field_cell found[ROLE_COUNT];
    fields known = {0};
    bool has_tags = pgn_starts_tag(span_trim(moves));
    seen->rows += has_tags;
    seen->playing += has_tags;
    if (!has_tags)
        note_moves(seen, in, fen_text, moves);
    in->tags.size = 0;
    row_add_tags(in, row);
    cells_find(row, found);
    seen->of_games += has_tags || tag_written(&in->tags, "White").size ||
                      tag_written(&in->tags, "Black").size || found[ROLE_RESULT].kind ||
                      (found[ROLE_LIKELY_RESULT].kind == CELL_TEXT &&
                       fields_read_result(&known, found[ROLE_LIKELY_RESULT].text)) ||
                      ends_in_result(moves);
    seen->scored += found[ROLE_SCORE].kind || found[ROLE_MATE].kind;
    in->has_enough = seen->rows >= ROWS_ENOUGH;
}

static void count_position(void *seen, const record *of) {
    ((row_survey *)seen)->elsewhere++;
    reader_of(of)->has_enough = ++((row_survey *)seen)->rows >= ROWS_ENOUGH;
}

bool rows_settle(layout *shape, chunk start, const read_options *options, const char *name,
                 failure *error) {
    if (shape->has_puzzles || options->has_play)
        return options->moves || !shape->has_puzzles;
    row_survey seen = {0};
    read_options surveying = *options;
    surveying.filter = NULL;
    surveying.no_labels = true;
    surveying.switches.surveys_rows = true;
    read_start(shape, start, &surveying, (record_sink){count_position, .context = &seen}, error);
    bool are_moves = seen.playing && 2 * seen.playing >= seen.rows;
    if (seen.mates && seen.even == seen.rows && span_is(span_of(name), "moves"))
        shape->has_puzzles = true;
    else if ((are_moves || options->moves) && seen.of_games && !seen.scored)
        shape->has_games = true;
    else
        return options->moves || (are_moves && (!seen.elsewhere || seen.fenless));
    return true;
}
