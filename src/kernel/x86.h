/* CPU tests, in a file of their own so that they are compiled for any x86-64. */
#pragma once

#include <stdbool.h>

bool cpu_has_avx2(void);
bool cpu_has_avx512(void);
