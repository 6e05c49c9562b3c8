/* The commands of the `fendex` program, with their reports, and the table of their options. */
#ifndef FENDEX_COMMAND_H
#define FENDEX_COMMAND_H

#include <fendex/job.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fendex_command {
    const char *name;
    const char *purpose; /* in a few words */
    const char *usage;   /* its operands, and then what it does */
    bool reads_records;
    bool inputs_default_to_stdin;
    bool takes_one_operand;
    bool takes_queries;        /* only the first operand is an input */
    bool writes_index;         /* so its "output" cannot be standard output */
    bool streams;              /* it writes while it reads */
    const char *group;         /* its heading in help */
    const char *examples;      /* command lines, each with its line end */
    const char *usual_options; /* the names of the most used, with spaces between them */
} fendex_command;

typedef struct fendex_option {
    const char *name;
    const char *value; /* how help shows it; NULL for a flag */
    const char *meaning;
    const char *section; /* its heading in help; NULL for an option that only programs set */
    bool names_output;
} fendex_option;

/* NULL past the last. */
FENDEX_API const fendex_command *fendex_command_at(size_t number);
FENDEX_API const fendex_option *fendex_option_at(size_t number);

FENDEX_API bool fendex_command_takes(const fendex_command *about, const fendex_option *option);

/* Whether the option can also act in the command. Help and completion list only those. */
FENDEX_API bool fendex_command_offers(const fendex_command *about, const fendex_option *option);

/* One of the words that an option takes; empty past the last, and where it takes any value. */
FENDEX_API fendex_text fendex_option_choice(const fendex_option *about, size_t number);

/* The same, of the words that this command takes. */
FENDEX_API fendex_text fendex_command_choice(const fendex_command *about,
                                             const fendex_option *option, size_t number);

/* A term of "where", with an example of its argument if it has one. NULL past the last. */
FENDEX_API const char *fendex_term_at(size_t number);

/* The name that a mistyped word most likely meant: of the command's options, or of the commands
 * where `about` is NULL. NULL where none is near. */
FENDEX_API const char *fendex_nearest_name(const fendex_command *about, fendex_text typed);

/* For `games`, and for `lookup`, which reads standard input without any. */
FENDEX_API fendex_status fendex_job_add_query(fendex_job *job, const char *query);

/* Runs the command of that name. Its data or report goes to the job's "output", and its totals to
 * the "summary", where those are set. Then commit the job. */
FENDEX_API fendex_status fendex_job_run(fendex_job *job, const char *name);

/* True after rejections (unless "skip-bad"), problems found by `check` or `verify`, or a miss. */
FENDEX_API bool fendex_job_has_findings(const fendex_job *job);

/* After the commit: lines for people on what the command made. It may be empty, and lasts as long
 * as the job. */
FENDEX_API fendex_text fendex_job_describe(fendex_job *job);

#ifdef __cplusplus
}
#endif

#endif
