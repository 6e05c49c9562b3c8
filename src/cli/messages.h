/* Everything that goes to standard error: errors, notes, rejections and progress. */
#pragma once

#include "cli/invocation.h"

/* "fendex: KIND: message". */
void say(const char *kind, const char *message);

/* As it is, after taking the progress line off the screen. */
void say_text(fendex_text text);

void listen_to_job(invocation *call);
void say_rejection_total(const invocation *call);
