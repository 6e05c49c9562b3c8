/* What a game's tags, or a row's columns, say of when and where it was played. */
#pragma once

#include "games/roster.h"
#include "record/record.h"

occasion occasion_of(const record *game, failure *error);
