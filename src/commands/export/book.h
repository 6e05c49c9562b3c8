/* An opening book from the moves of an index. */
#pragma once

#include "commands/command.h"
#include "query/stored_record.h"

/* `positions` has the job's --where. */
void export_book(fendex_job *job, fendex_index *index, record_maker *positions, printer *to);
