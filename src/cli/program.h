/* Runs one command line, and turns its outcome into an exit status. */
#pragma once

#include <fendex/fendex.h>

/* The Python package steps in here, to add Parquet. */
typedef struct program_host {
    fendex_status (*set)(fendex_job *job, const char *name, const char *value);
    fendex_status (*run)(fendex_job *job, const char *command);
} program_host;

FENDEX_API int run_program(int count, char **words, const program_host *host);
