/* web/ has the two pages, whose files are in assets/. page.h is the report of `dupes`, and this is
 * the explorer of `serve`, which only reads, and answers this computer alone. http.c takes the
 * requests, pool.c lends each an open index, and explorer.c answers the paths that docs/openings.md
 * lists. */
#pragma once

#include "index/query/index.h"
#include "job/job.h"

/* Prints its address, and answers until the job is stopped. */
void serve_explorer(fendex_job *job, printer *to);

typedef struct {
    span name;
    span value; /* has a terminator */
} parameter;

/* A request and its reply. */
typedef struct {
    const char *path;
    buffer parameters;
    unsigned status;
    const char *type;
    printer body;    /* its owner may give it a drain */
    bool is_refusal; /* so what was drained is void */
} request;

/* Empty where there is none. */
span request_value(const request *asked, const char *name);

/* Replaces the body with an error as JSON. */
void request_refuse(request *asked, unsigned status, const char *message);

typedef struct {
    fendex_index *index;
    buffer group_ids; /* of the duplicate groups, the largest first */
    uint64_t groups_opening;
    bool is_busy;
} explorer;

/* True for the page's own files, and for an unknown path. The second answers the others. */
bool explorer_answer_without_index(request *asked);
void explorer_answer(explorer *site, request *asked);
