/* Builds an SQLite b-tree from rows in key order ("Database File Format", section 1.6).
 *
 * Workers build leaf runs of leaves side by side. A leaf run holds back its first and last rows; in
 * its turn they go to the shared tree, which packs them together with their neighbours'. So small
 * leaf runs waste no pages, and an index tree always has a row to stand between two leaves. */
#pragma once

#include "index/store/pages/pages.h"

#define TREE_LEVELS_MAX 24

typedef struct {
    buffer bytes;
    buffer sizes;   /* of uint16_t */
    size_t fitting; /* how many of the first cells fit on a page */
    size_t fitting_bytes;
} cell_queue;

typedef struct {
    bool is_index;
    uint32_t root;
    cell_queue levels[TREE_LEVELS_MAX];
} btree;

typedef struct {
    bool is_index;
    cell_queue head;
    cell_queue tail;
    cell_queue parents; /* with page numbers that count from the start of the run */
    cell_queue *filling;
    char *record;
} leaf_run;

void leaf_run_begin(leaf_run *leaves, const btree *of);

/* Room for a record of at most `most` bytes; NULL on failure. `rowid` counts only in a table. */
static ALWAYS_INLINE char *leaf_run_start_row(leaf_run *leaves, int64_t rowid, size_t most,
                                              failure *error) {
    char *cell =
        buffer_reserve(&leaves->filling->bytes, 2 * SQL_VARINT_MAX + most + sizeof(uint32_t));
    if (!cell) {
        fail_memory(error);
        return NULL;
    }
    /* One byte is left for the record's size, which is nearly always enough. */
    leaves->record = leaves->is_index ? cell + 1 : put_sql_varint(cell + 1, (uint64_t)rowid);
    return leaves->record;
}

bool leaf_run_end_row(leaf_run *leaves, page_run *run, const char *end);

/* These two need the turn. */
bool btree_join(btree *tree, leaf_run *leaves, page_run *run);
bool btree_finish(btree *tree, page_run *run, char root[PAGE_SIZE_BYTES]);

void leaf_run_free(leaf_run *freed);
void btree_free(btree *freed);
