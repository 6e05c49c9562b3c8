/* `tree` merges games into one game with side lines for each first position (record/move_tree.h).
 */
#pragma once

#include "index/query/for_job.h"

/* It needs no job, so the explorer can make one too. */
typedef struct {
    failure *error;
    const char *tmp;
    size_t memory;
    const kernel *simd;
    uint64_t max_ply;
    uint64_t min_count;
    /* What it has done: */
    uint64_t games;
    uint64_t trees;
    uint64_t moves;
} tree_plan;

/* Of the games that reach a position, or for NULL of all, as far as the index's filter lets them
 * through. */
void tree_of_index(tree_plan *plan, fendex_index *index, const fendex_position *position,
                   printer *to);

/* Of the job's inputs. */
void tree_of_files(tree_plan *plan, fendex_job *job, printer *to);
