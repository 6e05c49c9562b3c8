#include "export/export.h"
#include "forms/polyglot.h"
#include "sort/grouping.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    uint64_t games;
    uint64_t weight;
    uint64_t played;
} book_move;

/* A worker's part of the book. */
typedef struct {
    exporting *run;
    size_t worker;
    grouping
        *entries; /* by key, in a book's unsigned order, and move; each payload is a book_move */
    pthread_mutex_t *loading; /* games come through the index's one connection */
    position_summary summary;
    stored_game game;
    buffer spelling;
    buffer moves; /* of the key that is printed next */
    uint64_t unfit;
    uint64_t written;
    cache_gap gap;
} book;

/* An index has castling as e1g1. */
static move as_rook_capture(const board *position, move played) {
    int from = move_from(played);
    int to = move_to(played);
    return (position->kinds[KING] & bit(from)) && abs(to - from) == 2 && !position->letters[to]
               ? move_of(from, square_at(to > from ? FILE_H : FILE_A, rank_of(from)), 0)
               : played;
}

static void add_moves(book *b, const board *position) {
    for (EACH_ITEM(move_total, total, &b->summary.moves)) {
        book_move added = {games_of(total),
                           2 * total->results[result_of_sign(1, position->turn)] +
                               total->results[RESULT_DRAW] + total->results[RESULT_UNKNOWN],
                           as_rook_capture(position, (move)total->move)};
        if (added.played != NULL_MOVE)
            grouping_add(b->entries, b->worker, (int64_t)hash_rank((int64_t)polyglot_key(position)),
                         added.played, span_of(""), BYTES_OF(&added));
    }
}

/* The en passant squares that the index's key would not show, and a book's key would. */
static bitboard hidden_ep_squares(board position, ep_mode mode) {
    bitboard hidden = 0;
    int rank = position.turn == WHITE ? 5 : 2;
    if (mode != EP_LEGAL || position.ep != NO_SQUARE ||
        !(pieces(&position, position.turn, PAWN) & rank_squares(position.turn == WHITE ? 4 : 3)))
        return 0;
    for (int file = 0; file < 8; file++) {
        position.ep = square_at(file, rank);
        if (ep_resolve(&position, EP_PSEUDO) != NO_SQUARE &&
            ep_resolve(&position, EP_LEGAL) == NO_SQUARE)
            hidden |= bit(position.ep);
    }
    return hidden;
}

/* For moves whose games cannot be replayed. */
static void add_under_every_key(book *b, board position, bitboard hidden) {
    add_moves(b, &position);
    while (hidden) {
        position.ep = take_square(&hidden);
        add_moves(b, &position);
    }
}

static bool load_game(book *b, int64_t id) {
    pthread_mutex_lock(b->loading);
    bool is_loaded =
        game_load(b->run->index, id, true, &b->game) && game_load_moves(b->run->index, &b->game);
    pthread_mutex_unlock(b->loading);
    return is_loaded;
}

static void add_game_by_game(book *b, index_walk *walk, const board *position, bitboard hidden) {
    const catalog *contents = &b->run->index->set.contents;
    for (const occurrence *found; (found = walk_next_occurrence(walk));) {
        summary_reset(&b->summary);
        summary_add_move(&b->summary, found);
        board written;
        bool is_after_step =
            !key_board(occurrence_spelling(found, walk->position.key, &b->spelling), &written) ||
            !written.halfmove;
        if (!is_in_stored_game(contents, found) || !index_set_stores_games(&b->run->index->set)) {
            add_under_every_key(b, *position, is_after_step ? hidden : 0);
        } else if (found->ply && !is_after_step) { /* so a long game is replayed only a few times */
            add_moves(b, position);
        } else if (load_game(b, game_id(found->source, found->game))) {
            board reached = b->game.start;
            for (size_t i = 0; i < MIN(found->ply, b->game.whole.plies); i++)
                move_play(&reached, b->game.whole.moves[i]);
            add_moves(b, &reached);
        }
    }
}

static void add_position(book *b, index_walk *walk, const board *position) {
    const catalog *contents = &b->run->index->set.contents;
    bitboard hidden = hidden_ep_squares(*position, contents->rules.ep);
    if (position->castling && !polyglot_can_hold(position)) {
        b->unfit++;
    } else if (hidden && !(catalog_caps_places(contents) &&
                           summary_read(walk->db, walk->position.id, &b->summary))) {
        add_game_by_game(b, walk, position, hidden);
    } else {
        walk_summarize(walk, &b->summary);
        add_under_every_key(b, *position, hidden);
    }
}

static void add_range(void *parts, size_t worker, size_t range, index_walk *walk) {
    (void)range;
    book *b = &((book *)parts)[worker];
    while (!failed(&b->run->job->error) && walk_next_position(walk)) {
        const record *selected = export_select(b->run, worker, walk->position.key);
        if (selected)
            add_position(b, walk, record_board(selected));
    }
}

static int heaviest_first(const void *first, const void *second) {
    const book_move *a = first;
    const book_move *b = second;
    return a->weight != b->weight ? THREE_WAY(b->weight, a->weight)
                                  : THREE_WAY(a->played, b->played);
}

static void print_position(book *b, uint64_t key, printer *to) {
    for (EACH_ITEM(book_move, each, &b->moves))
        each->weight = each->games < b->run->job->options.min_count ? 0 : each->weight;
    size_t count = buffer_sort(&b->moves, sizeof(book_move), heaviest_first);
    const book_move *all = BUFFER_ITEMS(book_move, &b->moves);
    for (size_t i = 0; i < count && all[i].weight; i++, b->written++) {
        uint64_t weight = all[0].weight <= POLYGLOT_WEIGHT_MAX
                              ? all[i].weight
                              : all[i].weight * POLYGLOT_WEIGHT_MAX / all[0].weight;
        polyglot_print_entry(to, key, (move)all[i].played, (uint16_t)MAX(weight, 1));
    }
    b->moves.size = 0;
    printer_relieve(to);
}

/* Several of an index's positions may have one key. */
static void print_entries(void *parts, size_t worker, size_t part, sorter *sorted) {
    book *b = &((book *)parts)[worker];
    ordered_printer *out = &b->run->workers[worker].out;
    out->number = part;
    uint64_t key = 0;
    for (const entry *next; (next = sorter_next(sorted));) {
        if (hash_rank(next->sort_code) != key)
            print_position(b, key, &out->text);
        key = hash_rank(next->sort_code);
        book_move added;
        memcpy(&added, entry_payload(next).data, sizeof added);
        size_t count = BUFFER_COUNT(book_move, &b->moves);
        book_move *last = count ? &BUFFER_ITEMS(book_move, &b->moves)[count - 1] : NULL;
        if (last && last->played == added.played)
            *last =
                (book_move){last->games + added.games, last->weight + added.weight, added.played};
        else
            BUFFER_PUSH(&b->moves, &added);
    }
    print_position(b, key, &out->text);
    ordered_printer_end_piece(out);
}

static bool can_export(fendex_job *job, const key_rules *rules) {
    if (rules->symmetry || rules->ignore)
        return fail(
            &job->error, FENDEX_BAD_USAGE,
            "a book needs exact positions; build the index without --symmetry and --ignore");
    return (job->options.limit == UNLIMITED && job->options.order == ORDER_ID) ||
           fail(&job->error, FENDEX_BAD_USAGE,
                "a book has its own order, and takes no --order or --limit; try --min-count");
}

void export_book(exporting *run) {
    fendex_job *job = run->job;
    if (!can_export(job, &run->index->set.contents.rules))
        return;
    book *parts = WORKER_POOL(book, job);
    grouping entries;
    pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    for (EACH_WORKER(book, own, parts))
        *own = (book){run, (size_t)(own - parts), &entries, &loading};
    grouping_init(&entries, job, PARTITIONS, job_budget(job, FOR_BESIDE_INDEX));
    entries.is_quiet = true;
    export_visit(run, WALK_OCCURRENCES, add_range, parts);
    grouping_run(&entries, print_entries, parts);
    uint64_t written = 0;
    uint64_t unfit = 0;
    for (EACH_WORKER(book, own, parts)) {
        written += own->written;
        unfit += own->unfit;
        game_free(&own->game);
    }
    WORKER_POOL_FREE(parts, &parts->summary.moves, &parts->spelling, &parts->moves);
    job_set_total(job, "entries", written);
    job_set_total(job, "unfit", unfit);
    if (unfit)
        job_notice(job, true,
                   "left out %" PRIu64
                   " of the positions: a book cannot say that an inner rook may castle",
                   unfit);
    if (!written && !failed(&job->error))
        job_notice(job, true,
                   "the book is empty: it takes the moves of games that the mover did not lose");
}
