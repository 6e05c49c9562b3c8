#include "io/stream.h"

#include "io/file.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    stream base;
    int fd;
} descriptor_stream;

static bool fill_from_descriptor(stream *self, char *into, size_t room, size_t *got) {
    int fd = ((descriptor_stream *)self)->fd;
    while (file_wait(fd, POLLIN, self->error)) {
        ssize_t size = read(fd, into, room);
        if (size >= 0) {
            *got = (size_t)size;
            return true;
        }
        if (errno != EINTR && errno != EAGAIN)
            fail_errno(self->error, "read", self->name);
    }
    return false;
}

stream *stream_of_descriptor(int fd, const char *name, failure *error) {
    descriptor_stream *opened = allocate(1, sizeof *opened, error);
    if (opened)
        *opened =
            (descriptor_stream){{.fill = fill_from_descriptor, .name = name, .error = error}, fd};
    return (stream *)opened;
}

typedef struct {
    stream base;
    span left;
} memory_stream;

static bool fill_from_memory(stream *self, char *into, size_t room, size_t *got) {
    span *left = &((memory_stream *)self)->left;
    *got = (size_t)(span_copy(into, span_head(*left, room)) - into);
    *left = span_from(*left, *got);
    return true;
}

stream *stream_of_memory(span content, const char *name, failure *error) {
    memory_stream *opened = allocate(1, sizeof *opened, error);
    if (opened)
        *opened =
            (memory_stream){{.fill = fill_from_memory, .name = name, .error = error}, content};
    return (stream *)opened;
}

void *stream_wrap(stream *inner, size_t size) {
    stream *outer = allocate(1, size, inner->error);
    if (outer)
        *outer = (stream){.inner = inner, .name = inner->name, .error = inner->error};
    else
        stream_close(inner, NULL);
    return outer;
}

bool stream_read(stream *from, char *into, size_t room, size_t *got) {
    *got = MIN(from->peeked_size, room);
    memmove(into, from->peeked, *got);
    from->peeked_size -= *got;
    memmove(from->peeked, from->peeked + *got, from->peeked_size);
    while (*got < room && !from->ended) {
        size_t more = 0;
        if (!from->fill(from, into + *got, room - *got, &more))
            return false;
        from->ended = more == 0;
        *got += more;
    }
    return true;
}

span stream_peek(stream *from) {
    size_t size = 0;
    from->peeked_size = stream_read(from, from->peeked, sizeof from->peeked, &size) ? size : 0;
    return (span){from->peeked, from->peeked_size};
}

void stream_close(stream *top, const stream *kept) {
    while (top && top != kept) {
        stream *inner = top->inner;
        if (top->release)
            top->release(top);
        free(top);
        top = inner;
    }
}

bool stream_fail(stream *broken, const char *format, const char *cause) {
    return fail(broken->error, FENDEX_BAD_INPUT, "%s: cannot read the %s data: %s", broken->name,
                format, cause ? cause : "it is corrupt or truncated");
}
