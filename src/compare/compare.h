/* `compare` holds games against an index. Without --side each game is judged alone, by the worker
 * that has read it (novelties.c). With --side all games are one repertoire (repertoire.c). */
#pragma once

#include "compare/tree.h"
#include "index/query/for_job.h"
#include "index/query/id_sieve.h"
#include "job/worker_pool.h"
#include "report/findings.h"
#include "report/limited_output.h"

/* Compares the job's inputs with its `queried_index`. */
void compare_games(fendex_job *job, printer *to);

/* One thread's state. */
typedef struct {
    fendex_job *job;
    fendex_index *index;
    bool has_names;
    tree lines;
    buffer moves;  /* of a finding: its fendex_move, or its others */
    printer texts; /* of a finding */
    printed_items findings;
    uint64_t found;
    cache_gap gap;
} comparer;

/* The key of a node, which lasts until the next call. */
span compare_key(comparer *own, const tree_node *node, int *image);

/* Sets `moves` to the index's moves from a node, as its board has them, the most played first. */
bool compare_list_moves(comparer *own, const tree_node *node);

/* Completes a finding at a node with its key, line, name and place, and prints it. */
void compare_print(comparer *own, printer *to, uint32_t node, finding *what);

/* For the one game in the comparer's tree. The scan's context is a limited_output. */
void find_novelties(comparer *own, id_sieve *sieve, scan_worker *worker);

/* For all the games in it. Sets the job's totals. */
void judge_repertoire(comparer *own, printer *to);
