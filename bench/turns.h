#pragma once

/* Leaves out of the measure what the only thread has done so far. */
void turns_start_now(void);
