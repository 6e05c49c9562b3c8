/* server/ is the explorer of `fendex serve`. It only reads, and answers this computer alone.
 * http.c takes the requests, and explorers.h lends each of them an open index. The page is in
 * assets/.
 *
 * This header is what the explorer answers to each path, apart from HTTP. docs/openings.md lists
 * the paths. */
#pragma once

#include "index/query/index.h"

/* Zero it, and set the index, which it then owns. */
typedef struct {
    fendex_index *index;
    buffer group_ids; /* of the duplicate groups, the largest first */
    uint64_t groups_opening;
} explorer;

typedef struct {
    const char *path;
    /* Empty where there is none. */
    span (*parameter)(const void *context, const char *name);
    const void *context;
    span names; /* of its parameters, each with a terminator */
} request;

typedef struct {
    unsigned status;
    const char *type;
    printer body;    /* its owner may give it a drain */
    bool is_refusal; /* so what was drained is void */
} reply;

/* True for the page's own files, and for an unknown path. The second answers the others. */
bool explorer_answer_without_index(const request *asked, reply *into);
void explorer_answer(explorer *site, const request *asked, reply *into);
void explorer_free(explorer *freed);

/* Replaces the body with an error as JSON. */
void reply_refuse(reply *into, unsigned status, const char *message);
