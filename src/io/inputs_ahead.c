/* While one compressed file is read, the next few are opened and unpacked on threads of their own,
 * as far as the memory for that allows. A file for which this fails, or which turns out to be
 * plain, is simply opened again in its turn, so that any error comes in the inputs' order. */
#include "io/inputs.h"

#include "base/workers.h"

#include <stdlib.h>
#include <unistd.h>

#define STEP (256 * KIB)

struct input_ahead {
    background_task unpacking;
    failure error;
    input_walk walk;
    input first;
    buffer text;
};

typedef struct {
    stream base;
    buffer text;
    size_t given;
} begun_stream;

static bool fill_begun(stream *self, char *into, size_t room, size_t *got) {
    begun_stream *begun = (begun_stream *)self;
    span text = span_head(span_from(buffer_span(&begun->text), begun->given), room);
    begun->given += *got = (size_t)(span_copy(into, text) - into);
    return *got || stream_read(self->inner, into, room, got);
}

static void release_begun(stream *self) {
    buffer_free(&((begun_stream *)self)->text);
}

static void *unpack(void *context) {
    input_ahead *own = context;
    size_t got = STEP;
    bool is_packed = inputs_next(&own->walk, &own->first) && own->first.text;
    while (is_packed && got == STEP && own->text.size < own->walk.memory &&
           buffer_reserve(&own->text, STEP) &&
           stream_read(own->first.text, own->text.data + own->text.size, STEP, &got))
        own->text.size += got;
    return NULL;
}

static void discard(input_ahead *own) {
    if (own->unpacking.run && own->unpacking.has_thread)
        background_task_wait(&own->unpacking);
    if (!own->walk.files)
        return;
    inputs_end(&own->walk);
    if (own->first.fd >= 0)
        close(own->first.fd);
    free(own->first.name);
    buffer_free(&own->text);
    memset(own, 0, sizeof *own);
}

/* A larger file would gain little, and its own frames could no longer be unpacked side by side. */
static bool is_worth_unpacking(const input_walk *walk, size_t number) {
    const char *path = input_path(walk->files, number);
    struct stat status;
    return path && path_descriptor(path, STDIN_FILENO) < 0 && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && status.st_size > 0 &&
           (size_t)status.st_size <= walk->memory / walk->threads;
}

void inputs_unpack_ahead(input_walk *walk) {
    if (walk->threads < 2 || walk->next == input_count(walk->files) ||
        (!walk->ahead &&
         !(walk->ahead = allocate(walk->threads, sizeof *walk->ahead, walk->error))))
        return;
    size_t end = MIN(walk->next + walk->threads, input_count(walk->files));
    for (size_t number = walk->next; number < end; number++) {
        input_ahead *own = &walk->ahead[number % walk->threads];
        if (own->walk.files || !is_worth_unpacking(walk, number))
            continue;
        own->first.fd = -1;
        own->walk =
            (input_walk){walk->files, &own->error,      number,
                         .fd = -1,    .is_ahead = true, .memory = walk->memory / walk->threads};
        background_task_start(&own->unpacking, unpack, own);
    }
}

bool inputs_take_ahead(input_walk *walk, size_t number, input *next) {
    input_ahead *own = walk->ahead ? &walk->ahead[number % walk->threads] : NULL;
    if (!own || !own->walk.files)
        return false;
    background_task_wait(&own->unpacking);
    begun_stream *begun = NULL;
    if (own->first.text && !failed(&own->error) && !own->text.failed)
        begun = allocate(1, sizeof *begun, walk->error);
    if (begun) {
        *begun = (begun_stream){{fill_begun, release_begun, own->walk.top}, own->text};
        walk->top = &begun->base;
        walk->zip = own->walk.zip;
        walk->fd = own->walk.fd;
        for (stream *each = walk->top; each; each = each->inner)
            each->error = walk->error;
        *next = (input){own->first.name, -1, own->first.status, walk->top};
        memset(own, 0, sizeof *own);
    }
    discard(own);
    return begun != NULL;
}

void inputs_drop_ahead(input_walk *walk) {
    for (size_t i = 0; walk->ahead && i < walk->threads; i++)
        discard(&walk->ahead[i]);
    free(walk->ahead);
    walk->ahead = NULL;
}
