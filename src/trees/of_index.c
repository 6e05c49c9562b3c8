/* The tree comes from the stored games, so a filter and a thinned index need nothing more. */
#include "base/letters.h"
#include "index/store/rows.h"
#include "sort/sieve.h"
#include "trees/growing.h"

typedef struct {
    growing_tree growing;
    fendex_index *index;
    buffer room;
    uint64_t source;
    uint64_t max_ply; /* of that source */
    sieve named;      /* the hashes of the keys with a name; without cells where there is none */
} index_trees;

static bool take_game(void *context, game_player *game) {
    index_trees *run = context;
    const whole_game *whole = &game->game.whole;
    uint64_t source_id = game_source(game->row[GAME_ID].number);
    if (source_id != run->source)
        run->max_ply =
            recipe_number(catalog_source(&run->index->set.contents, source_id)->recipe, "max-ply");
    run->source = source_id;
    /* It goes as far as the index does, unless it is told how far. */
    bool is_told = run->growing.plan->max_ply != UNLIMITED || !run->max_ply;
    span script = script_of_steps(whole);
    run->room.size = 0;
    BUFFER_ADD(waiting_game, &run->room, *whole->start, is_told ? UNLIMITED : run->max_ply,
               (uint32_t)script.size, whole->result);
    buffer_append(&run->room, script);
    return buffer_ok(&run->room, run->index->error) &&
           growing_add(&run->growing, buffer_span(&run->room));
}

/* A node's mark is the hash of the last name on its line. */
static void add_new_name(tree_writer *w, index_trees *run, tree_node *node, const board *position) {
    record read = {0};
    span eco = {0};
    span name = {0};
    reader_identify_played(index_queries(run->index), &read, position);
    node->mark = tree_at(w->tree, node->parent)->mark;
    if (!sieve_may_repeat(&run->named, (uint64_t)hash_of(read.key)) ||
        !index_find_name(run->index, read.key, &eco, &name) || !(eco.size + name.size))
        return;
    uint32_t mark = (uint32_t)hash_of(span_between(eco.data, span_end(name)));
    if (mark != node->mark) {
        buffer_append(&run->room, span_of(". "));
        buffer_append(&run->room, eco);
        buffer_append_byte(&run->room, ' ');
        append_as_utf8(&run->room, name);
    }
    node->mark = mark;
}

static void annotate(tree_writer *w, uint32_t number, const board *position) {
    index_trees *run = w->context;
    tree_node *node = tree_at(w->tree, number);
    char text[96];
    char *end =
        stpcpy(text_write_count(text, node->games), node->games == 1 ? " game:" : " games:");
    for (size_t i = 0; i < COUNT_OF(node->results); i++)
        end =
            text_write_count(stpcpy(end, (const char *[]){" +", " =", " -"}[i]), node->results[i]);
    buffer_assign(&run->room, span_between(text, end));
    if (run->named.cells)
        add_new_name(w, run, node, position);
    if (node->parent && buffer_ok(&run->room, run->index->error))
        tree_write_comment(w, buffer_span(&run->room));
}

static void list_names(index_trees *run) {
    index_set *set = &run->index->set;
    database *db;
    if (!index_has_names(run->index) || !sieve_init(&run->named, 256 * KIB, set->error))
        return;
    for (size_t shard = 0; shard < set->shards && (db = index_reader_shard(&set->reader, shard));
         shard++)
        for (row_cursor names = rows_of(db, &set->contents, NAME_ROWS); rows_next(&names);)
            for (int times = 0; times < 2; times++)
                sieve_add(&run->named, (uint64_t)hash_of(names.row[NAME_KEY].bytes));
}

void tree_of_index(tree_plan *plan, fendex_index *index, const fendex_position *position,
                   printer *to) {
    plan->min_count = plan->min_count ? plan->min_count : index->set.contents.min_count;
    index_trees run = {growing_new(plan), index};
    list_names(&run);
    index_each_game(index, position, UNLIMITED, take_game, &run);
    growing_finish(&run.growing, true, &(tree_writer){to, .annotate = annotate, .context = &run});
    sieve_free(&run.named);
    buffer_free(&run.room);
}
