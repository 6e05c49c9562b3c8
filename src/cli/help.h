/* The commands and options that there are, and the help made from them. */
#pragma once

#include "cli/command.h"

typedef struct {
    const char *name;
    const char *value; /* NULL for a flag */
    const char *meaning;
} option_help;

#define OPTIONS_MAX 48

/* Both end with NULL. */
extern const command *const COMMANDS[];
extern const option_help OPTIONS[];

bool takes_option(const command *taker, const char *name);
void print_overview(FILE *to);
void print_command_help(const command *described);
