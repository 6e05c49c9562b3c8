/* cli/ is the `fendex` program. It uses only the public headers, and is the only code that
 * prints messages or chooses an exit status. An invocation is what one command line asks for:
 * the command, its job, and how much to say. */
#pragma once

#include <fendex/fendex.h>

#include <stdio.h>
#include <string.h>

typedef struct {
    const fendex_command *command;
    const struct program_host *host;
    fendex_job *job;
    bool quiet;
    int standard_outputs; /* how many outputs are named - */
    bool has_output;
    bool has_names;                 /* which can be added to an index without any input */
    bool writes_to_standard_output; /* its data, or its report */
    uint64_t rejections_shown;
} invocation;

typedef enum { ARGUMENTS_RUN, ARGUMENTS_ANSWERED, ARGUMENTS_BAD } arguments_result;

/* Fills the invocation and its job. Prints help, the version and its own complaints. */
arguments_result read_arguments(int count, char **words, invocation *call);

/* NULL where there is none. */
const fendex_command *command_named(const char *name);
const fendex_option *option_named(const char *name);

void print_overview(FILE *to);
void print_short_help(const fendex_command *command);

/* Without a command, it lists the options of all. */
void print_long_help(const fendex_command *command);

/* For the shells' scripts, a word a line, each with a colon and its meaning: the commands, a
 * command's options, or the choices of one option. */
void print_completions(const char *command_name, const char *option_word);

/* "fendex: KIND: message". */
void say(const char *kind, const char *message);

/* As it is, after taking the progress line off the screen. */
void say_text(fendex_text text);

void listen_to_job(invocation *call);
void say_rejection_total(const invocation *call);

enum { EXIT_DONE = 0, EXIT_FINDINGS = 1, EXIT_NOT_DONE = 2 };

/* Waits for a pipe that is full, unless a signal has come. False where text was lost. */
bool console_write(int fd, const char *data, size_t size);

/* From now on a signal cancels the job, so that it can roll back. A second one ends the process. */
void catch_signals(fendex_job *job);

/* Call it before the job is freed. Returns the signal that came, or 0. */
int release_signals(void);
