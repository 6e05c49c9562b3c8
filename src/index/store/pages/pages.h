/* Hands out the pages of a new database file to workers. Each fills a run of pages in memory, and
 * learns where the run goes when its turn comes, so the file is the same for any thread count. */
#pragma once

#include "base/workers.h"
#include "index/store/pages/cell.h"

typedef struct {
    int fd;
    const char *name;
    turnstile gate;
    uint64_t pages; /* so far, the lock-byte page apart; belongs to the holder of the turn */
    failure *error;
    bool is_temporary; /* so it need not reach the disk */
} page_file;

typedef struct {
    page_file *file;
    uint64_t ticket;
    bool has_turn;
    uint64_t first; /* the file's `pages` when the turn came */
    uint64_t count;
    buffer unwritten;
    size_t limit;
} page_run;

/* The number of the page that has `before` pages in use before it. */
uint32_t page_number(uint64_t before);

void page_run_begin(page_run *run, page_file *file, uint64_t ticket);
bool page_run_take_turn(page_run *run);

/* Room for the run's next page; NULL on failure. */
char *page_run_add(page_run *run);

/* Passes the turn on, then writes. */
bool page_run_end(page_run *run);

bool page_file_write(page_file *file, uint32_t first_page, span pages);
