/* `compare` holds games against an index. Without --side each game is judged alone, by the worker
 * that has read it (novelties.c). With --side all games are one repertoire (repertoire.c). */
#pragma once

#include "base/workers.h"
#include "compare/tree.h"
#include "index/query/for_job.h"
#include "index/query/id_sieve.h"
#include "job/report_sink.h"
#include "report/findings.h"
#include "report/group.h"
#include "report/limited_output.h"

void compare_games(fendex_job *job, printer *to);

/* One thread's state. */
typedef struct {
    fendex_job *job;
    fendex_index *index;
    bool has_names;
    tree lines;
    buffer moves;  /* of a finding: its fendex_move, or its others */
    printer texts; /* of a finding */
    buffer name;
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

/* Marks the nodes of the one game in the comparer's tree at which a line has left the index. */
void mark_unknown_lines(comparer *own, id_sieve *sieve);

/* Adds a finding if the move to such a node is a novelty. With `is_shown` it is also printed. */
void report_if_new(comparer *own, const tree_node *node, bool is_shown);

/* For all the games in it. Sets the job's totals. */
void judge_repertoire(comparer *own, printer *to);
