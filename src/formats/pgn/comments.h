/* The scores that comments hold. Both leave `into` alone where there is none, or it has one. */
#pragma once

#include "record/fields.h"

/* `[%eval 0.17]` or `[%eval 17,20]`, which is about the position after the move. */
void comment_read_eval(span comment, fields *into);

/* `+0.31/15`, `-M5/20` or `wv=0.31`, which is about the position before the move. */
void comment_read_engine(span comment, int mover, fields *into);
