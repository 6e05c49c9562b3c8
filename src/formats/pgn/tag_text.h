/* The text of one tag, and of the wrappers that forums put around games. */
#pragma once

#include "formats/pgn/lexer.h"

/* The name after the bracket that `text` starts with; empty where there is none. */
span pgn_tag_name(span text);

/* True when `text` starts with `[Name "`. */
bool pgn_starts_tag(span text);

/* Takes the tag of that name off `text`. It takes all of `text` where more of it might still change
 * the reading, unless that `is_all`. */
pgn_token pgn_take_tag(span *text, span name, bool is_all);

/* The size of the `[pgn]`, `[/code]`, `<pgn>` or Markdown fence that `text` starts with, or 0. */
size_t pgn_wrapper_size(span text);
