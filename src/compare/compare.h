/* `compare` holds games against an index. Without --side each game is judged alone, by the worker
 * that has read it (novelties.c). With --side all games are one repertoire (repertoire.c). */
#pragma once

#include "index/query/for_job.h"
#include "index/query/id_sieve.h"
#include "job/worker_pool.h"
#include "record/move_tree.h"
#include "report/findings.h"
#include "report/limited_output.h"

/* Compares the job's inputs with its `queried_index`. */
void compare_games(fendex_job *job, printer *to);

/* What a comparison knows of each node of its tree. */
typedef struct {
    board position;
    uint32_t ply;
    bool has_unknown_line; /* from it to an end, in which the index holds no position after it */
    bool is_unknown;       /* and it lacks this one too */
    const char *source;
    uint64_t line;
    uint64_t game;
} compared_node;

/* One thread's state. */
typedef struct {
    fendex_job *job;
    fendex_index *index;
    bool has_names;
    move_tree lines;
    buffer nodes;
    buffer games; /* under --side, those of a chunk: each a compared_node, and its script with its
                     size */
    buffer path;
    buffer moves;  /* of a finding: its fendex_move, or its others */
    printer texts; /* of a finding */
    printed_items findings;
    uint64_t found;
    cache_gap gap;
} comparer;

static inline compared_node *compared_at(const comparer *own, size_t number) {
    return &BUFFER_ITEMS(compared_node, &own->nodes)[number];
}

/* The key of a node, which lasts until the next call. */
span compare_key(comparer *own, const compared_node *node, int *image);

/* Sets `moves` to the index's moves from a node, as its board has them, the most played first. */
bool compare_list_moves(comparer *own, const compared_node *node);

/* Completes a finding at a node with its key, line, name and place, and prints it. */
void compare_print(comparer *own, printer *to, uint32_t node, finding *what);

/* For the one game in the comparer's tree. The scan's context is a limited_output. */
void find_novelties(comparer *own, id_sieve *sieve, scan_worker *worker);

/* For all the games in it. Sets the job's totals. */
void judge_repertoire(comparer *own, printer *to);
