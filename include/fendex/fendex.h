/* libfendex: canonical keys for chess positions, and indexes of where they occur.
 *
 * The library never prints or exits. Structs that it hands out by pointer may gain members at their
 * end. */
#ifndef FENDEX_FENDEX_H
#define FENDEX_FENDEX_H

#include <fendex/arrow.h>
#include <fendex/command.h>
#include <fendex/index.h>
#include <fendex/job.h>
#include <fendex/position.h>
#include <fendex/records.h>

#endif
