/* index/build/ turns records into an index. A draft is an index in the making: its occurrences,
 * grouped by position, with its sources, games and opening names. Nothing is stored until the
 * draft is whole. The games are the truth, and their positions follow from them:
 *
 *     inputs (draft.c), held indexes (held.c) -> games (game_store.h) -> copies left out
 *     (known_games.c) -> positions (replay.c) -> the index (writing.c, or append.c)
 *
 * Other records, and the rows of a held index that still hold, join the positions directly.
 * admission.c holds the sources against those that the index has. `dupes` reports from a draft that
 * it never stores. */
#pragma once

#include "chess/board_key.h"
#include "index/build/game_store.h"
#include "index/build/growth.h"
#include "index/build/opening_names.h"
#include "index/store/game_player.h"
#include "index/store/visit.h"
#include "sort/grouping.h"
#include "sort/sieve.h"

/* In an append, the orders of what is read start here, after those of the index. */
#define APPENDED_ORDER ((uint64_t)1 << 63)

/* What a draft knows of the games of one source. */
typedef struct {
    game_rule rule;
    const struct held_index *held; /* NULL for a source that was read */
    bool is_replayed;              /* all its positions come from its games */
    bool is_cut;                   /* by a lower --max-ply than it had */
    bool is_sound;                 /* a replay gives as many records as it had */
    _Atomic uint64_t records;      /* of its games and copies in the store */
    _Atomic uint64_t held_records; /* of its games in the held index */
    _Atomic uint64_t held_copies;
} game_origin;

/* An index that a draft takes over: an input of `merge`, or the one that an append writes anew. */
typedef struct held_index {
    index_set set;
    uint64_t first_source; /* the draft's number for the source before its first */
    uint64_t first_order;
    bool gives_rows; /* else all its positions are replayed */
    _Atomic uint64_t records_read;
    index_walker *walkers; /* where it stays open */
} held_index;

typedef enum { GAME_COUNTS, GAME_IS_COPY, GAME_IS_KNOWN, GAME_IS_UNWANTED } game_fate;

/* On a game that does not count. Only a copy keeps a row. */
typedef struct {
    int64_t id;
    uint32_t records;
    uint8_t arrival;
    uint8_t fate;
} game_verdict;

typedef struct draft_worker {
    game_player player;
    buffer room;
    buffer hashes;
    buffer verdicts;
    uint16_t rating; /* of the game at hand */
    cache_gap gap;
} draft_worker;

typedef struct {
    growth grown; /* first, for growth_watch() */
    fendex_job *job;
    grouping groups; /* entries of board keys and packed occurrences */
    size_t parts_per_shard;
    catalog contents;
    spill rejects;
    spill held_rejects;
    source_list sources;
    opening_names names;
    bool writes_briefly;        /* a row may leave its label and line to its stored game */
    size_t retired;             /* how many sources are taken out */
    bool changes_sources;       /* that the index holds, in their paths */
    uint64_t checked_selection; /* the last that was found to fit */

    held_index *held;
    size_t held_count;
    draft_worker *workers;
    game_store games;
    buffer origins;        /* by their sources' numbers, from 1 */
    buffer verdicts;       /* by their ids */
    bool drops_rows;       /* a game that does not count has occurrences */
    bool leaves_out_known; /* records: under --only-new, or of a file that has grown */
    uint64_t known;        /* games and other records */
} index_draft;

/* Call draft_free() whatever the result. */
bool draft_init(index_draft *draft, fendex_job *job, memory_use use);
void draft_free(index_draft *draft);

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

static ALWAYS_INLINE void draft_add_record(index_draft *draft, size_t worker, uint64_t order,
                                           const record *read, const occurrence *added) {
    batch_key key;
    record_batch_key(read, true, &key);
    draft_add(draft, worker, key.hash, order, &key.key, added);
}

/* For a sink's `start_chunk` and `accept_lines`. */
void draft_take_lines(scan_worker *worker);
void draft_add_lines(index_draft *draft, scan_worker *worker, size_t count, uint64_t line);

/* Reads the job's inputs with a sink that adds what it needs. The draft gets the sources. */
bool draft_scan(index_draft *draft, const read_options *reading, scan_sink sink);

/* Readies the workers for games, once the key options are known. */
bool draft_start_games(index_draft *draft);

static inline game_origin *draft_origin(const index_draft *draft, uint64_t number) {
    return &BUFFER_ITEMS(game_origin, &draft->origins)[number - 1];
}

/* A game's id in the index, from that by its source's number. */
static inline int64_t draft_final_id(const index_draft *draft, int64_t id) {
    return game_id(source_list_ids(&draft->sources)[game_source(id)], (uint32_t)id);
}

/* ---- admission.c ---- */

/* As check_selection(), unless --as-is. */
bool draft_check_selection(index_draft *draft, uint64_t count, const source_info *added);

/* Refuses a source for what shows before it is read. */
bool draft_check_source(index_draft *draft, const source *next);

/* After the scan: gives each source its id, or skips it, or refuses it. */
bool draft_admit_sources(index_draft *draft, const chunker *read);

/* ---- held.c. The sources of the index must have their numbers. ---- */

/* Takes its games into the store; with `openings`, only those that this lets through. */
bool held_take_games(index_draft *draft, held_index *from, const sieve *openings);

/* Then all else. An index that stays open gives each range of its rows when that is written. */
bool held_take_rest(index_draft *draft, held_index *from, bool may_stay_open);

/* Closes them all, and fails where rows were missing. */
bool held_close(index_draft *draft);

/* Say why a thinned index cannot change. They return false. */
bool fail_is_bare(failure *error, const char *path);
bool fail_has_other_records(failure *error, const char *path);

/* ---- known_games.c ---- */

/* Where a game is one record, --only-new goes by its position. */
static inline bool knows_by_games(const job_options *options) {
    return !options->only_new || options->reading.take == TAKE_ALL;
}

/* Equal for a game and its copies. */
uint64_t opening_hash(const sql_value *row);

/* Adds the openings of the store's games, each so many times. */
bool draft_list_openings(index_draft *draft, sieve *to, int times);

/* Gives the copies their verdicts. */
bool draft_find_copies(index_draft *draft);

/* Takes the workers' verdicts. */
bool draft_sort_verdicts(index_draft *draft);

/* True where a held game no longer counts, or a held copy now does. */
bool draft_changes_held_games(const index_draft *draft);

/* Lets the sources' counts follow the verdicts, or fails where a held index cannot. */
bool draft_settle_counts(index_draft *draft);

const game_verdict *draft_verdict(const index_draft *draft, int64_t id);

/* A game of the part of a grown file that the index has already is known. */
game_fate draft_fate(const index_draft *draft, int64_t id);

/* ---- replay.c ---- */

bool draft_sort_games(index_draft *draft);

/* Adds the positions of the games that count and have none yet. */
bool draft_replay(index_draft *draft);

/* ---- writing.c and append.c ---- */

/* Opens the job's target as its options say. For --append, reads its catalog and key options. */
bool draft_open_target(index_draft *draft);
bool draft_open_held(index_draft *draft, const char *path);

/* Writes the draft, whose games have been replayed, as one new file. */
bool draft_write_file(index_draft *draft, int fd, size_t shard);

/* These take the draft from its games to the target, and set the job's totals. */
bool draft_write_new(index_draft *draft);
bool draft_append(index_draft *draft);
void draft_set_totals(const index_draft *draft);
