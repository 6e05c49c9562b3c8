#include "io/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *names, void *pointers, const char *purpose,
                  failure *error) {
    void *library = dlopen(file, RTLD_LAZY);
    void *found = library;
    for (char *to = pointers; found && *names; names += strlen(names) + 1, to += sizeof found) {
        found = dlsym(library, names);
        memcpy(to, &found, sizeof found);
    }
    return found || fail(error, FENDEX_IO_ERROR, "%s needs %s: %s", purpose, file, dlerror());
}
