/* Help and completion, from the library's tables of commands and options. */
#pragma once

#include "cli/invocation.h"

/* NULL where there is none. */
const fendex_command *command_named(const char *name);
const fendex_option *option_named(const char *name);

/* The command's option that is fewest edits from a mistyped name, if any is near. */
const char *nearest_option(const fendex_command *command, const char *name, size_t size);

void print_overview(FILE *to);
void print_command_help(const fendex_command *command);

/* For the shells' scripts, a word a line, each with a colon and its meaning: the commands, a
 * command's options, or the choices of one option. */
void print_completions(const char *command_name, const char *option_word);
