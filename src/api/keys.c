/* The calls that need neither a job nor an index. */
#include "base/hash.h"
#include "forms/reader.h"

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

/* Writes the key, and returns its end; `to` itself for an unreadable FEN. */
static char *write_key(reader *in, read_options *reading, span text, char *to) {
    /* A kernel reads past the end of its text, so it gets a copy; longer text does without. */
    char padded[KEY_ROOM + BUFFER_SLACK];
    const kernel *simd = reading->simd;
    record read = {.raw = text.size ? text : span_of("")};
    if (text.size <= KEY_ROOM) {
        read.raw = span_between(padded, span_copy(padded, text));
        memset(padded + text.size, 0, BUFFER_SLACK);
    } else {
        in->cache.simd = reading->simd = NULL;
    }
    span rest;
    if (reader_identify(in, &read, read.raw, (span){0}, &rest))
        to = span_copy(to, read.key);
    in->cache.simd = reading->simd = simd;
    return to;
}

static bool read_rules(const char *options, key_rules *rules, char *message, size_t capacity) {
    failure error;
    atomic_init(&error.status, FENDEX_OK);
    if (!options || rules_parse(rules, span_of(options), &error))
        return true;
    snprintf(message, capacity, "%.255s", error.message);
    return false;
}

fendex_status fendex_key(const char *text, size_t size, const char *options,
                         fendex_key_result *result) {
    result->key[0] = result->message[0] = '\0';
    result->hash = 0;
    result->code = NULL;
    read_options reading = {.simd = &SCALAR_KERNEL};
    if (!read_rules(options, &reading.rules, result->message, sizeof result->message))
        return FENDEX_BAD_USAGE;
    reader in;
    reader_init(&in, &reading, (record_sink){.reject = note_rejection, .context = result});
    *write_key(&in, &reading, (span){text, size}, result->key) = '\0';
    if (result->code)
        return FENDEX_UNREADABLE;
    result->hash = hash_of(span_of(result->key));
    return FENDEX_OK;
}

fendex_status fendex_keys(const fendex_text *fens, size_t count, const char *options, char *keys,
                          uint64_t *ends, int64_t *hashes) {
    read_options reading = {.simd = kernel_choose()};
    if (!read_rules(options, &reading.rules, NULL, 0))
        return FENDEX_BAD_USAGE;
    reader in;
    reader_init(&in, &reading, (record_sink){0});
    fendex_status status = FENDEX_OK;
    char *to = keys;
    for (size_t i = 0; i < count; i++) {
        span key = span_between(to, write_key(&in, &reading, fens[i], to));
        to += key.size;
        ends[i] = (uint64_t)(to - keys);
        if (hashes)
            hashes[i] = key.size ? hash_of(key) : 0;
        status = key.size ? status : FENDEX_UNREADABLE;
    }
    return status;
}
