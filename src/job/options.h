/* What a user has asked for. A row of option_table.c names the member that it sets. The options for
 * reading are in `reading` (forms/form.h). */
#pragma once

#include "forms/form.h"
#include "io/inputs.h"

#define OPTIONS_MAX 96
#define NO_SHARD UINT64_MAX
#define NO_FORMAT (~0U)

typedef enum { KEEP_FIRST, KEEP_LAST, KEEP_MAX, KEEP_MIN, KEEP_NOTES, KEEP_MEAN } keep_rule;
typedef enum { SIDE_NONE, SIDE_WHITE, SIDE_BLACK } repertoire_side;
typedef enum { ORDER_ID, ORDER_COUNT } position_order;

/* A number of records, or a share of them. */
typedef struct {
    bool is_given;
    bool is_share;
    double value; /* a share is from 0 to 1 */
} amount;

typedef struct {
    /* Reading */
    read_options reading;
    const char *rejects;
    input_list names;
    const char *slice;
    bool is_part;

    /* Selecting */
    const char *where;
    input_list excluded;
    input_list only;
    bool only_new;
    bool conflicts;
    unsigned side;
    uint64_t min_count;
    uint64_t places;
    uint64_t limit;

    /* Comparing */
    unsigned rules_given; /* a bit for each key option; their values are in `reading` */
    uint64_t near;
    unsigned keep;
    bool has_keep;
    bool fill;
    const char *by;

    /* Arranging */
    amount sample;
    const char *per;
    const char *holdout;
    amount holdout_share;
    uint64_t seed;
    bool shuffle;
    const char *sort;
    bool reverse;
    unsigned order;

    /* Writing */
    const char *output;
    const char *to;
    const char *columns;
    const char *removed;
    unsigned format; /* a report_format, or NO_FORMAT */
    unsigned castling;
    bool cut;
    bool fix;
    bool mark;
    bool hash;
    bool aligned;
    bool append;
    bool replace;
    bool as_is;
    uint64_t shards;
    uint64_t shard;
    uint64_t slice_size;
    uint64_t port;

    /* Running */
    const char *summary;
    const char *tmp;
    uint64_t threads;
    uint64_t memory;
    bool skip_bad;
    bool force;
    bool quiet;
} job_options;

extern const job_options DEFAULT_OPTIONS;

/* What only programs set, by the rows of option_table.c that have no heading. */
typedef struct {
    uint64_t batch_size;
    bool count_positions;
    bool row_numbers;
} job_switches;

static inline bool keeps_by_value(const job_options *options) {
    return options->keep == KEEP_MAX || options->keep == KEEP_MIN;
}

static inline bool reorders(const job_options *options) {
    return options->shuffle || options->sort;
}

/* The record that stays takes values from its repeats. */
static inline bool joins_repeats(const job_options *options) {
    return options->fill || options->keep == KEEP_MEAN;
}
