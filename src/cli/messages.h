/* Everything that goes to standard error: errors, notes, rejections and progress. */
#pragma once

#include "cli/command.h"

/* "fendex: KIND: message". */
void say(const char *kind, const char *message);

/* A printer to standard error, with the progress line cleared. End with print_flush(). */
printer *begin_message(void);

/* "source:line:column: error: message [code]", without a line end. */
void print_problem(printer *to, const fendex_problem *problem);

void listen_to_job(invocation *call);
void say_rejection_total(const invocation *call);
