/* What a command is, and what it is given to run with. */
#pragma once

#include "cli/console.h"
#include "cli/printer.h"

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_HTML } report_format;

typedef struct command command;

typedef struct {
    const command *command;
    fendex_job *job;
    char **operands;
    size_t operand_count;
    const char *output; /* NULL where the data goes nowhere */
    const char *summary;
    report_format format;
    bool quiet;
    bool skip_bad;
    bool has_standard_output_taken;
    bool has_format;
    bool has_limit;
    bool has_findings;
    uint64_t rejections_shown;
    printer out;
} invocation;

struct command {
    const char *name;
    const char *purpose;
    const char *usage;
    const char *options; /* their names, with a space before and after each */
    report_format last_format;
    bool reads_records;
    bool inputs_default_to_stdin;
    bool writes_index;
    bool streams; /* prints while it reads */
    bool takes_one_operand;
    bool takes_queries; /* only the first operand is an input */
    void (*run)(invocation *call);
    void (*after_commit)(invocation *call);
};

extern const command INDEX_COMMAND, DUPES_COMMAND, CANON_COMMAND, DEDUP_COMMAND, CHECK_COMMAND,
    STATS_COMMAND, LOOKUP_COMMAND, EXPORT_COMMAND, MERGE_COMMAND, VERIFY_COMMAND, SPLIT_COMMAND,
    SEAL_COMMAND;

/* Points `out` at the -o file or standard output. */
bool open_report(invocation *call);
