/* The sections of the table of options. */
#pragma once

#include "pipeline/job.h"

/* A command lists its own. Input options are for every command that reads records, and the other
 * two for all. */
extern const char OWN_OPTIONS[], KEY_OPTIONS[], INPUT_OPTIONS[], COMMON_OPTIONS[];
