/* A job's totals, for people and as JSON. */
#pragma once

#include "cli/command.h"

/* One line of a table: the total's value, then `meaning`. */
void print_total(printer *to, const fendex_job *job, const char *name, const char *meaning);

void print_summary(printer *to, const fendex_job *job);
void print_dropped(printer *to, const fendex_job *job);

/* The members of a JSON object, without its braces. */
void print_total_members(printer *to, const fendex_job *job);
