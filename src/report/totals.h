/* A job's totals, for people and as JSON. */
#pragma once

#include "base/printer.h"
#include "base/totals.h"

/* One line of a table: the total's value, then `meaning`. */
void print_total(printer *to, const total_list *totals, const char *name, const char *meaning);

void print_summary(printer *to, const total_list *totals);
void print_dropped(printer *to, const total_list *totals);

/* The members of a JSON object, without its braces. */
void print_total_members(printer *to, const total_list *totals);
