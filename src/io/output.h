/* A stream of bytes to standard output, a device, or a pending file. A name that ends in .gz or
 * .zst is compressed in independent pieces, so that workers can share that cost. */
#pragma once

#include "io/pending.h"

typedef enum { PACK_NONE, PACK_GZIP, PACK_ZSTD } packing;

struct fendex_output {
    const char *name;
    failure *error;
    pending_file file; /* its path is NULL where the bytes go straight out */
    int fd;
    bool may_block;
    bool is_closed;
    packing pack;
    buffer waiting;
    buffer packed;
    uint64_t written;
    uint64_t syncing;
};

typedef struct fendex_output output;

/* `path` must outlive the output. Call output_close() whatever the result. */
bool output_open(output *out, const char *path, bool replace, failure *error);

bool output_write(output *out, span data);

/* Any thread may pack, and then write the result in its turn. It is `data` itself, or in `room`. */
span output_pack(const output *out, span data, buffer *room);
bool output_write_packed(output *out, span packed);

bool output_flush(output *out);

/* Ends the stream and syncs it. */
bool output_finish(output *out);

/* Discards a file that was not published. Later writes fail. */
void output_close(output *out);
