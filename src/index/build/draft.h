/* index/build/ turns records into an index. A draft is an index in the making: its occurrences,
 * grouped by position, with its sources, games and opening names. Nothing is stored until the
 * draft is whole.
 *
 * draft.c fills a draft from the inputs, admission.c holds its sources against those that the index
 * has, and writing.c stores it in the job's target, which is a
 * new file, shards or an existing file. `merge` fills one from other indexes, and `dupes`
 * reports from one that it never stores. */
#pragma once

#include "chess/board_key.h"
#include "index/build/growth.h"
#include "index/build/known_games.h"
#include "index/build/opening_names.h"
#include "index/build/source_list.h"
#include "sort/grouping.h"

typedef struct {
    growth grown; /* first, for growth_watch() */
    fendex_job *job;
    grouping groups; /* entries of board keys and packed occurrences */
    size_t parts_per_shard;
    catalog contents;
    spill rejects;
    source_list sources;
    /* Each entry's sort code is the game's id, its order is its source's number, and its payload is
     * its record. */
    grouping games;
    opening_names names;
    bool writes_briefly; /* a row may leave its label and line to its stored game */
    size_t retired;      /* how many sources are taken out */

    uint64_t checked_selection;   /* the last that was found to fit */
    known_games known;            /* its `job` is NULL where no copies are looked for */
    uint64_t known_records;       /* what else counts as known */
    struct draft_worker *workers; /* while the inputs are read */
} index_draft;

/* Call draft_free() whatever the result. */
bool draft_init(index_draft *draft, fendex_job *job, memory_use use);

static ALWAYS_INLINE void draft_add(index_draft *draft, size_t worker, int64_t hash, uint64_t order,
                                    const board_key *key, const occurrence *added) {
    open_entry opened;
    /* The key goes in as the start of the payload, which copies a size that is known here. */
    char *to = partitions_start_entry(&draft->groups.scattered, worker, hash, order, (span){0},
                                      sizeof *key + occurrence_packed_most(added), &opened);
    if (!to)
        return;
    memcpy(to, key, sizeof *key);
    opened.added->key_size = (uint32_t)board_key_span(key).size;
    partitions_end_entry(&opened, occurrence_pack(to + opened.added->key_size, added));
}

/* Opens the job's target as its options say. For --append, reads its catalog and key options. */
bool draft_open_target(index_draft *draft);

/* As check_selection(), unless --as-is. */
bool draft_check_selection(index_draft *draft, uint64_t count, const source_info *added);

/* Refuses a source for what shows before it is read. */
bool draft_check_source(index_draft *draft, const source *next);

/* After the scan: gives each source its id, or skips it, or refuses it. */
bool draft_admit_sources(index_draft *draft, const chunker *read);

/* Where a game is one record, --only-new goes by its position. */
static inline bool knows_by_games(const job_options *options) {
    return !options->only_new || options->reading.take == TAKE_ALL;
}

/* Says that an index made with --min-count cannot grow or merge. Returns false. */
bool fail_has_min_count(failure *error, const char *path);

/* Writes the target and sets the job's totals. */
bool draft_write(index_draft *draft);
void draft_free(index_draft *draft);

/* What an index keeps of a record. Its source is the number that the scan gave it. It fills in
 * place, since copying a struct that was just written stalls the CPU. */
static ALWAYS_INLINE void occurrence_fill(occurrence *found, const scan_worker *worker,
                                          const record *read) {
    const game_step *game = &read->game;
    *found = (occurrence){.source = worker->current.from->number,
                          .line = read->line,
                          .game = game->number,
                          .ply = game->ply,
                          .kind = game->kind == STEP_BRANCH ? OCCURRENCE_BRANCH : OCCURRENCE_RECORD,
                          .played = read->played,
                          .in_side_line = game->in_side_line};
    if (is_record(found)) {
        found->label = read->label;
        occurrence_spell(found, read->key, read->spelling);
    }
}

static ALWAYS_INLINE void draft_add_record(index_draft *draft, const scan_worker *worker,
                                           const record *read, const occurrence *added) {
    batch_key key;
    record_batch_key(read, true, &key);
    draft_add(draft, worker->number, key.hash, worker->next_order, &key.key, added);
}

/* For a sink's `start_chunk` and `accept_lines`. */
void draft_take_lines(scan_worker *worker);
void draft_add_lines(index_draft *draft, scan_worker *worker, size_t count, uint64_t line);

/* Reads the job's inputs with a sink that adds what it needs. The draft gets the sources. */
bool draft_scan(index_draft *draft, const read_options *reading, scan_sink sink);
