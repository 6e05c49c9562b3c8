/* A shared library that is loaded on first use, because loading it at every start would take longer
 * than a small job. Its user lists the functions once, as `#define FUNCTIONS(X) X(one) X(other)`.
 */
#pragma once

#include "base/failure.h"

/* Declares a pointer for each function: `struct { FUNCTIONS(LIBRARY_POINTER) } lib;` */
#define LIBRARY_POINTER(function) __typeof__(function) *(function);

/* Names each, for library_load(): `FUNCTIONS(LIBRARY_NAME)` */
#define LIBRARY_NAME(function) #function "\0"

/* Fills a struct of such pointers. `purpose` is what a message says needs the library. */
bool library_load(const char *file, const char *names, void *pointers, const char *purpose,
                  failure *error);
