/* Where a source's labels hold a score or a result that is White's, and so turns with the board. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Parts count from 1, and are 0 where there is none or the label's own text tells. */
typedef struct {
    uint8_t score_part;
    uint8_t result_part;
    bool is_movers; /* nothing in them turns */
} label_shape;
