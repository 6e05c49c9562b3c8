/* A command is a description for help, the names of its options, and a function that does the
 * work on a prepared job. Each has a file here, and a row in table.c. run.c does what
 * all have in common.
 *
 * A command words no exit status and prints nothing to a terminal. It writes to the job's
 * outputs, sets the job's totals, and fails the job where it cannot go on. */
#pragma once

#include "index/query/for_job.h"
#include "job/report_sink.h"
#include "report/group.h"

typedef struct {
    fendex_command about;
    const char *options;         /* its own, with single spaces */
    const char *refused_options; /* shared ones that it does not take; may be NULL */
    const char *idle_options;    /* and those that it takes, but has no use for */
    report_format last_format;
    bool compares_games;                       /* so it has --take moves and --take game */
    bool (*writes)(const form_writer *writer); /* for a command that takes --to */

    /* Is called before anything else. May be NULL. */
    void (*settle_operands)(fendex_job *job);

    /* It either writes its data to the job's output itself, or prints a report, which goes there.
     */
    fendex_status (*write)(fendex_job *job);
    void (*report)(fendex_job *job, printer *to);

    /* May be NULL. */
    void (*describe)(fendex_job *job, printer *to);
} command;

/* The groups of commands, as help heads them. */
extern const char CLEANING[], FINDING[], INDEXING[], CLUSTERING[];

extern const command INDEX_COMMAND, DUPES_COMMAND, CANON_COMMAND, DEDUP_COMMAND, CONVERT_COMMAND,
    CHECK_COMMAND, STATS_COMMAND, LOOKUP_COMMAND, GAMES_COMMAND, COMPARE_COMMAND, EXPORT_COMMAND,
    TREE_COMMAND, SERVE_COMMAND, MERGE_COMMAND, VERIFY_COMMAND, SPLIT_COMMAND, SEAL_COMMAND;

/* The job's one input if that is an index, else NULL. Fails the job if it also has options for
 * reading text, other than --where, which could have no effect. */
const char *job_index_input(fendex_job *job);

/* The same, or under --where a temporary index of the games that this selects. */
const char *job_selected_index(fendex_job *job);

/* For `index` and `merge`: the summary and the largest groups. */
void describe_index(fendex_job *job, printer *to);

/* For `check` and `verify`: reports the problems that `find` gives. */
void report_problems(fendex_job *job, printer *to, fendex_status (*find)(fendex_job *job));
