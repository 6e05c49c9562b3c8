/* A libFuzzer target for the property that PROPERTY names. */
#include "properties/properties.h"

#ifndef PROPERTY
#define PROPERTY check_fen
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    PROPERTY((span){(const char *)data, size});
    return 0;
}
