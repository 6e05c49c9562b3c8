/* What the command line asks for. */
#pragma once

#include "cli/console.h"
#include "cli/program.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const fendex_command *command;
    const program_host *host;
    fendex_job *job;
    bool quiet;
    int standard_outputs; /* how many outputs are named - */
    bool has_output;
    bool has_names;                 /* which can be added to an index without any input */
    bool writes_to_standard_output; /* its data, or its report */
    uint64_t rejections_shown;
} invocation;
