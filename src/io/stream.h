/* io/ moves bytes, and knows nothing of chess. An input is a file, a pipe or a member of an
 * archive (inputs.h). An output gets its final name only when the job commits (output.h), and
 * workers share one through ordered.h. A spill file holds what does not fit into memory, and has
 * no name (spill.h).
 *
 * A stream gives an input's bytes in order: from a descriptor, or through a decompressor from
 * another stream. */
#pragma once

#include "base/failure.h"

typedef struct stream stream;

struct stream {
    /* Reads some bytes; none only at the end. */
    bool (*fill)(stream *self, char *into, size_t room, size_t *got);
    void (*release)(stream *self);
    stream *inner;
    const char *name;
    failure *error;
    char peeked[16];
    size_t peeked_size;
    bool ended;
};

/* A zeroed struct of `size` bytes that starts with a stream. It owns `inner`, even on failure. */
void *stream_wrap(stream *inner, size_t size);

/* The descriptor stays the caller's. */
stream *stream_of_descriptor(int fd, const char *name, failure *error);

/* So does the memory. */
stream *stream_of_memory(span content, const char *name, failure *error);

/* These own `inner`, even on failure. */
stream *stream_gunzip(stream *inner);
stream *stream_unzstd(stream *inner, size_t threads, size_t memory); /* for frames side by side */
stream *stream_unxz_or_bunzip(stream *inner);

/* A zip archive reads as its current member. Where `size` is not 0, `inner` is all of the file
 * `fd`, and the members are found by the archive's directory. */
stream *stream_unzip(stream *inner, int fd, uint64_t size);

/* Moves to the next file that is not hidden; NULL after the last, and on failure. */
const char *zip_next_member(stream *zip);

/* The first bytes, which a later read still delivers. */
span stream_peek(stream *from);

/* Fills `into` unless the stream ends first. */
bool stream_read(stream *from, char *into, size_t room, size_t *got);

/* Closes the streams from `top` down to `kept`, which may be NULL. */
void stream_close(stream *top, const stream *kept);

/* Returns false. */
bool stream_fail(stream *broken, const char *format, const char *cause);

#define PACKED_READ_SIZE (128 * KIB)
