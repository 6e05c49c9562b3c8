/* The program's own text to standard output and standard error, and the signals that end it. */
#pragma once

#include <fendex/fendex.h>

enum { EXIT_DONE = 0, EXIT_FINDINGS = 1, EXIT_NOT_DONE = 2 };

/* Waits for a pipe that is full, unless a signal has come. False where text was lost. */
bool console_write(int fd, const char *data, size_t size);

/* From now on a signal cancels the job, so that it can roll back. A second one ends the process. */
void catch_signals(fendex_job *job);

/* Call it before the job is freed. Returns the signal that came, or 0. */
int release_signals(void);
