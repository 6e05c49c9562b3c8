/* The command line, and the help that describes it. */
#pragma once

#include "cli/invocation.h"

typedef enum { ARGUMENTS_RUN, ARGUMENTS_ANSWERED, ARGUMENTS_BAD } arguments_result;

/* Fills the invocation and its job. Prints help, the version and its own complaints. */
arguments_result read_arguments(int count, char **words, invocation *call);
