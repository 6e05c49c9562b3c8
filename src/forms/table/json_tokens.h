/* A JSON tokenizer that can stop at any comma and resume on another thread. No JSON library gives
 * that, nor the byte positions that errors and --fix need. */
#pragma once

#include "base/buffer.h"

typedef struct __attribute__((may_alias)) {
    uint64_t in_object[4]; /* a bit for each level */
    uint64_t depth;
    uint8_t expected;
    bool lax; /* after an error, strings and brackets are still found, but nothing is checked */
} json_state;

typedef enum {
    JSON_END,
    JSON_OPEN,
    JSON_CLOSE,
    JSON_NAME,
    JSON_STRING,
    JSON_ATOM,
    JSON_COMMA,
    JSON_BAD,
    JSON_TOO_DEEP
} json_kind;

typedef struct {
    json_kind kind;
    span text; /* a name or string is without its quotes */
} json_token;

json_token json_next(json_state *state, span *left);

/* The whole value that `first`, the token just read, begins. */
span json_value(json_state state, span left, json_token first);

/* `text` itself where it has no escapes, else a copy in `room`. */
span json_unescape(span text, buffer *room);

/* The place in `text` of a byte of its unescaped copy. */
const char *json_escaped_place(span text, size_t offset);
