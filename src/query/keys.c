/* The calls that need no job. */
#include "base/hash.h"
#include "formats/reader.h"

#include <stdio.h>

const char *fendex_version(void) {
    return FENDEX_VERSION;
}

const char *fendex_kernel(void) {
    const kernel *chosen = kernel_choose();
    return chosen ? chosen->name : NULL;
}

static void note_rejection(void *context, const rejection *rejected) {
    fendex_key_result *result = context;
    result->code = problem_name(rejected->code);
    snprintf(result->message, sizeof result->message, "%s", rejected->message);
}

fendex_status fendex_key(const char *text, size_t size, const char *options,
                         fendex_key_result *result) {
    result->key[0] = result->message[0] = '\0';
    result->hash = 0;
    result->code = NULL;
    read_options reading = {0};
    failure error;
    atomic_init(&error.status, FENDEX_OK);
    if (options && !rules_parse(&reading.rules, span_of(options), &error)) {
        snprintf(result->message, sizeof result->message, "%.255s", error.message);
        return FENDEX_BAD_USAGE;
    }
    /* A kernel reads past the end of its text, so it gets a copy; longer text does without. */
    char padded[KEY_ROOM + BUFFER_SLACK] = {0};
    record read = {.raw = {size ? text : "", size}};
    if (size <= KEY_ROOM) {
        read.raw = span_between(padded, span_copy(padded, read.raw));
        reading.simd = &SCALAR_KERNEL;
    }
    reader in = {.options = &reading,
                 .layout = &(layout){.play = UNLIMITED},
                 .sink = {.reject = note_rejection, .context = result}};
    span rest;
    if (!reader_identify(&in, &read, read.raw, (span){0}, &rest))
        return FENDEX_UNREADABLE;
    *span_copy(result->key, read.key) = '\0';
    result->hash = hash_of(read.key);
    return FENDEX_OK;
}
