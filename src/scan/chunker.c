#include "scan/chunker.h"

#include "forms/field_map.h"
#include "forms/label_shape.h"
#include "io/file.h"
#include "scan/slice.h"
#include "scan/table_input.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Room before a block, where an ordinary leftover is joined without moving the block. */
#define HEADROOM (32 * KIB)
/* Past this, text without a cut cannot be a record that is within the limit. */
#define LEFTOVER_MAX (RECORD_MAX + KIB)

chunker chunker_new(fendex_job *job, const input_list *files, const read_options *reading,
                    const char *slice_text) {
    chunker made = {.job = job,
                    .reading = reading,
                    .slice = slice_text,
                    .error = &job->error,
                    .claiming = PTHREAD_MUTEX_INITIALIZER,
                    .walk = job_walk(job, files),
                    .cutting = TURNSTILE_INIT};
    if (files == &job->files && job->first.in.name) {
        made.walk = job->first.walk;
        made.opened = job->first.in;
        job->first.in.name = NULL;
    }
    return made;
}

static void release_input(input *in) {
    if (in->fd >= 0)
        close(in->fd);
    in->fd = -1;
}

static bool settle(chunker *c, source *opened, chunk start) {
    if (!field_map_settle(&opened->shape, start, c->reading, c->error))
        return false;
    opened->info.labels = labels_of(&opened->shape, c->reading);
    opened->info.chess960 |= opened->shape.map.is_chess960;
    opened->start = start;
    opened->follows_content = c->has_met_content;
    c->has_met_content |= !opened->shape.is_empty;
    if (opened->number == 1)
        c->starts_with_puzzles = opened->shape.has_puzzles;
    return !c->start_source || c->start_source(c->context, opened);
}

static bool detect(chunker *c, source *opened, span sample) {
    if (!layout_detect(sample, shown_name(opened), c->reading, &opened->shape, c->error))
        return false;
    opened->look_ahead = opened->shape.form->look_ahead;
    chunk start = {span_from(sample, opened->shape.preamble), {.line = 1}};
    if (sample.size == BLOCK_SIZE && opened->shape.form->cell_noun)
        start.text.size =
            opened->shape.form->cut(&opened->shape, start.text, false, &(chunk_place){0});
    return settle(c, opened, start);
}

/* A slice that starts later still takes its form and header from the start of the file. */
static bool open_slice(chunker *c, source *opened, char *block) {
    size_t size = MIN(opened->end_offset, BLOCK_SIZE);
    if (!slice_apply(c->slice, opened, c->error))
        return false;
    opened->reaches_file_end = opened->end_offset == (uint64_t)opened->in.status.st_size;
    return opened->next_offset == 0 ||
           (file_read(opened->in.fd, block, size, 0, opened->in.name, c->error) &&
            detect(c, opened, (span){block, size}));
}

static bool open_source(chunker *c, char *block) {
    input in = c->opened;
    c->opened.name = NULL;
    if (!in.name && !inputs_next(&c->walk, &in))
        return false;
    source *opened = failed(c->error) || !buffer_reserve(&c->sources, sizeof(source *))
                         ? NULL
                         : allocate(1, sizeof *opened, c->error);
    if (!opened) {
        release_input(&in);
        free(in.name);
        fail_memory(c->error);
        return false;
    }
    BUFFER_ADD(source *, &c->sources, opened);
    *opened = (source){.in = in,
                       .number = chunker_source_count(c),
                       .info = {.path = in.name, .chess960 = c->reading->rules.chess960},
                       .end_offset = (uint64_t)in.status.st_size,
                       .reaches_file_end = true,
                       .can_be_reopened = in.fd >= 0 && path_descriptor(in.name, STDIN_FILENO) < 0,
                       .place = {.line = 1}};
    *(c->first ? &chunker_source(c, opened->number - 1)->next : &c->first) = opened;
    c->current = opened;
    return (!c->slice || open_slice(c, opened, block)) &&
           (!in.is_table || (opened->table = job_open_table(c->job, c->reading, in.name)));
}

/* Reads the start of the first block. Its form is told again in its turn, with any complaint. */
static bool choose_block_size(chunker *c, source *from, char *block, size_t *size) {
    *size = MIN((uint64_t)from->in.status.st_size, DENSE_BLOCK_SIZE);
    from->block_size = BLOCK_SIZE;
    if (from->in.text ? !stream_read(from->in.text, block, DENSE_BLOCK_SIZE, size)
                      : *size == DENSE_BLOCK_SIZE &&
                            !file_read(from->in.fd, block, *size, 0, from->in.name, c->error))
        return false;
    layout shape = {0};
    if (*size == DENSE_BLOCK_SIZE && memchr(block, 0, *size) &&
        layout_detect((span){block, *size}, "", c->reading, &shape, &(failure){0}) &&
        (shape.form->traits & FORM_IS_DENSE)) {
        from->block_size = DENSE_BLOCK_SIZE;
        from->look_ahead = shape.form->look_ahead;
    }
    layout_free(&shape);
    return true;
}

static bool claim_rows(chunker *c, table_rows *rows, claimed_chunk *next) {
    source *from = c->current;
    bool is_first = !from->block_size;
    from->block_size = BLOCK_SIZE;
    if (!table_take_rows(from->table, BLOCK_SIZE, rows) ||
        (is_first && !table_lay_out(from->table, rows, &from->shape)))
        return false;
    *next = (claimed_chunk){c->next_ticket++, from, is_first, .block_size = rows->weight};
    c->current = rows->are_last ? NULL : from;
    return true;
}

static bool claim(chunker *c, chunk_room *room, char *block, claimed_chunk *next) {
    if (failed(c->error) || (!c->current && !open_source(c, block)))
        return false;
    source *from = c->current;
    if (from->table)
        return claim_rows(c, &room->rows, next);
    size_t begun = 0;
    if (!from->block_size && !choose_block_size(c, from, block, &begun))
        return false;
    size_t size = MIN(from->end_offset - from->next_offset, from->block_size);
    if (from->in.text &&
        !stream_read(from->in.text, block + begun, from->block_size - begun, &size))
        return false;
    size += from->in.text ? begun : 0;
    *next = (claimed_chunk){
        .ticket = c->next_ticket++,
        .from = from,
        .starts_source = from->next_offset == 0,
        .offset = from->next_offset,
        .block_size = size,
        .records = {.ends_source = size < from->block_size,
                    .ends_file = size < from->block_size && from->reaches_file_end}};
    from->next_offset += size;
    if (next->records.ends_source)
        c->current = NULL;
    return true;
}

/* Searches again only when the text has doubled, so that long records cost linear time. */
static size_t find_cut(source *from, span text, bool is_last) {
    bool is_overlong = text.size > LEFTOVER_MAX;
    if (is_last || (!is_overlong && text.size < from->next_attempt))
        return is_last ? text.size : 0;
    size_t size = from->shape.form->cut(&from->shape, text, is_overlong, &from->place);
    from->next_attempt = size ? 0 : 2 * text.size;
    return size;
}

static span take(source *from, const kernel *simd, span *text, size_t size) {
    span taken = span_head(*text, size);
    if (!has_trait(from, FORM_IS_BINARY))
        from->place.line += simd->count_line_ends(taken.data, span_end(taken));
    *text = span_from(*text, size);
    return taken;
}

static bool cut_text(const kernel *simd, span *text, claimed_chunk *next, failure *error) {
    source *from = next->from;
    bool is_last = next->records.ends_source;
    next->preamble = take(from, simd, text, next->starts_source ? from->shape.preamble : 0);
    next->oversize_line = from->place.line;
    next->records.place = from->place;
    size_t size = from->place.is_oversize ? 0 : find_cut(from, *text, is_last);
    if (!from->place.is_oversize && !size && text->size > LEFTOVER_MAX) {
        if (!from->shape.form->skip)
            return fail(error, FENDEX_BAD_INPUT,
                        "%s:%" PRIu64
                        ": the record does not end within 16 MiB, so the rest cannot be read",
                        shown_name(from), from->place.line);
        from->place.is_oversize = next->oversize_starts = true;
        from->place.skip_state = 0;
        from->place.games++;
        from->next_attempt = 0;
    }
    next->oversize = span_head(*text, 0);
    if (from->place.is_oversize) {
        next->oversize =
            take(from, simd, text, from->shape.form->skip(simd, *text, is_last, &from->place));
        next->records.place = from->place;
        size = from->place.is_oversize ? 0 : find_cut(from, *text, is_last);
    }
    next->records.text = take(from, simd, text, size);
    return true;
}

static bool cut(chunker *c, chunk_room *room, char *block, claimed_chunk *next) {
    source *from = next->from;
    span text = {block, next->block_size};
    if (next->starts_source && !detect(c, from, text))
        return false;
    bool is_long = c->leftover.size > HEADROOM;
    if (is_long) {
        buffer_append(&c->leftover, text);
        text = buffer_span(&c->leftover);
    } else {
        text = (span){block - c->leftover.size, c->leftover.size + text.size};
        span_copy(block - c->leftover.size, buffer_span(&c->leftover));
    }
    if (!buffer_ok(&c->leftover, c->error))
        return false;
    if (!cut_text(c->reading->simd, &text, next, c->error))
        return false;
    next->offset = from->cut_offset;
    from->cut_offset += claimed_text(next).size;
    if (is_long && !claimed_text(next).size) { /* the leftover is the next worker's to move */
        next->preamble = next->oversize = next->records.text = (span){block, 0};
        return true;
    }
    if (is_long) {
        room->joined = c->leftover;
        c->leftover = (buffer){0};
    }
    buffer_assign(&c->leftover, text);
    return buffer_ok(&c->leftover, c->error);
}

void digest_write(const uint64_t sum[2], char text[DIGEST_DIGITS + 1]) {
    snprintf(text, DIGEST_DIGITS + 1, "%016" PRIx64 "%016" PRIx64, sum[1], sum[0]);
}

static bool end_source(source *from, failure *error) {
    if (!from->info.slice)
        digest_write(from->digest.sum, from->info.digest);
    struct stat now;
    bool has_changed = from->in.fd >= 0 &&
                       (fstat(from->in.fd, &now) != 0 || !is_unchanged(&from->in.status, &now));
    release_input(&from->in);
    buffer_free(&from->digest.waiting);
    return !has_changed ||
           fail(error, FENDEX_BAD_INPUT, "%s changed while it was being read", from->in.name);
}

static XXH128_hash_t digest_of_block(const source *of, span block, uint64_t offset) {
    return block.size ? XXH3_128bits_withSeed(block.data, block.size, offset / of->block_size)
                      : (XXH128_hash_t){0, 0};
}

static void digest_add(uint64_t sum[2], XXH128_hash_t hash) {
    sum[0] += hash.low64;
    sum[1] += hash.high64;
}

void digest_append(running_digest *to, const source *of, span text, bool is_last) {
    buffer_append(&to->waiting, text);
    span left = buffer_span(&to->waiting);
    while (left.size >= (is_last ? 1 : of->block_size)) {
        span block = span_head(left, of->block_size);
        digest_add(to->sum, digest_of_block(of, block, to->offset));
        to->offset += block.size;
        left = span_from(left, block.size);
    }
    buffer_drop_front(&to->waiting, to->waiting.size - left.size);
}

/* This and read_rows() enter the chunk's turn, and stay in it. */
static bool read_block(chunker *c, chunk_room *room, char *block, claimed_chunk *next) {
    source *from = next->from;
    if (!from->in.text &&
        !file_read(from->in.fd, block, next->block_size, next->offset, from->in.name, c->error))
        return false;
    size_t digested = from->in.text || !c->skips_digests ? next->block_size : 0;
    XXH128_hash_t hash = digest_of_block(from, (span){block, digested}, next->offset);
    look_ahead_fn *look_ahead = from->look_ahead;
    if (look_ahead)
        look_ahead((span){block, next->block_size}, c->reading, &room->ahead);
    if (!buffer_ok(&room->ahead.records, c->error) || !buffer_ok(&room->ahead.details, c->error) ||
        !turnstile_enter(&c->cutting, next->ticket, c->error))
        return false;
    from->place.ahead = look_ahead ? &room->ahead : NULL;
    if (!cut(c, room, block, next))
        return false;
    digest_add(from->digest.sum, hash);
    return true;
}

/* A table's digest is that of its rows as JSON Lines. Without those it equals no other. */
static bool read_rows(chunker *c, chunk_room *room, claimed_chunk *next) {
    source *from = next->from;
    if (!table_make_chunk(from->table, &room->rows, &next->records) ||
        !turnstile_enter(&c->cutting, next->ticket, c->error) ||
        (next->starts_source && !settle(c, from, next->records)))
        return false;
    next->preamble = next->oversize = span_head(next->records.text, 0);
    if (c->skips_digests) {
        from->digest.sum[0] = from->number;
        return true;
    }
    digest_append(&from->digest, from, next->records.text, next->records.ends_source);
    from->cut_offset = from->digest.offset;
    return buffer_ok(&from->digest.waiting, c->error);
}

bool chunker_next(chunker *from, chunk_room *room, claimed_chunk *next) {
    buffer_free(&room->joined);
    table_rows_clear(&room->rows);
    if (!buffer_reserve(&room->block, HEADROOM + BLOCK_SIZE + 64))
        return fail_memory(from->error);
    /* Aligned, which speeds up both the kernel's copy and ours. */
    char *block = room->block.data + HEADROOM + (-(uintptr_t)room->block.data & 63);
    pthread_mutex_lock(&from->claiming);
    bool claimed = claim(from, room, block, next);
    pthread_mutex_unlock(&from->claiming);
    if (!claimed ||
        !(next->from->table ? read_rows(from, room, next) : read_block(from, room, block, next)) ||
        (next->records.ends_source && !end_source(next->from, from->error)))
        return false;
    turnstile_leave(&from->cutting);
    return true;
}

void chunk_room_free(chunk_room *freed) {
    BUFFERS_FREE(&freed->block, &freed->joined, &freed->ahead.records, &freed->ahead.details);
    table_rows_free(&freed->rows);
}

void chunker_free(chunker *freed) {
    inputs_end(&freed->walk);
    if (freed->opened.name)
        release_input(&freed->opened);
    free(freed->opened.name);
    for (source *each; (each = freed->first);) {
        freed->first = each->next;
        release_input(&each->in);
        table_close(each->table);
        layout_free(&each->shape);
        buffer_free(&each->digest.waiting);
        free(each->in.name);
        free(each);
    }
    BUFFERS_FREE(&freed->sources, &freed->leftover);
}
