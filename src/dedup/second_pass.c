#include "dedup/second_pass.h"
#include "base/varint.h"
#include "io/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* In the spill file a chunk is this head, any ids of strata, its places, and its text unless the
 * source has that. A place is a byte of its fate and flags, its size, and any gap before it. */
typedef struct {
    judged_chunk judged;
    int64_t digest;
    size_t places_size;
} chunk_head;

enum { FLAGS_SHIFT = 3, HAS_GAP = 0x80 };
typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t first_record;
} stored_chunk;

static int64_t code_of(const void *context, const entry *of) {
    const deferred *later = context;
    return later->hashes_text ? code_by_text(job_kernel(later->job), of)
                              : board_key_hash(entry_board_key(of));
}

bool deferred_init(deferred *later, fendex_job *job, bool compares_games, size_t memory) {
    *later = (deferred){.job = job,
                        .hashes_text = job->options.holdout,
                        .compares_games = compares_games,
                        .chunks = spill_new(job->options.tmp, &job->error)};
    memory = joins_repeats(&job->options) ? memory / 4 * 3 : memory;
    size_t share = compares_games ? memory / 2 : memory;
    bool done = grouping_init(&later->positions, job, grouping_parts_for(job, share), share);
    later->positions.scattered.code_of = code_of;
    later->positions.scattered.code_context = later;
    return done && (!compares_games || grouping_init(&later->games, job, PARTITIONS, memory / 2));
}

static size_t mark_count(const deferred *later) {
    return later->compares_games ? MARKS : 1;
}

static bool is_read_again(const judged_chunk *judged) {
    return judged->from->can_be_reopened && !judged->is_encoded;
}

bool deferred_pack_chunk(const deferred *later, const judged_chunk *judged, buffer *room) {
    span text = span_head(judged->text, is_read_again(judged) ? 0 : SIZE_MAX);
    buffer_reset(room);
    span strata = {(const char *)judged->strata,
                   judged->strata ? judged->count * sizeof *judged->strata : 0};
    char *start =
        buffer_reserve(room, sizeof(chunk_head) + strata.size + judged->count * 11 + text.size);
    if (!start)
        return fail_memory(&later->job->error);
    char *to = span_copy(start + sizeof(chunk_head), strata);
    uint32_t end = 0;
    for (size_t i = 0; i < judged->count; i++) {
        const batch_place *each = &judged->places[i];
        uint32_t gap = each->size ? each->offset - end : 0;
        *to = (char)(each->fate | each->flags << FLAGS_SHIFT | (gap ? HAS_GAP : 0));
        to = varint_put(to + 1, each->size);
        to = gap ? varint_put(to, gap) : to;
        end += gap + each->size;
    }
    chunk_head head = {*judged, is_read_again(judged) ? hash_of(judged->text) : 0,
                       (size_t)(to - start) - sizeof head};
    head.judged.records.place.ahead = NULL;
    memcpy(start, &head, sizeof head);
    buffer_end_at(room, span_copy(to, text));
    return true;
}

bool deferred_add_chunk(deferred *later, const judged_chunk *judged, span packed) {
    if (!later->directory.size)
        later->first_ticket = judged->ticket;
    BUFFER_ADD(stored_chunk, &later->directory, spill_size(&later->chunks), packed.size,
               later->record_count);
    later->record_count += judged->count;
    if (later->record_count / 8 * mark_count(later) > job_budget(later->job, MOST_FOR_MARKS))
        return fail(&later->job->error, FENDEX_NO_MEMORY,
                    "dedup can take two records for each byte of --memory; give it more");
    return buffer_ok(&later->directory, &later->job->error) && spill_append(&later->chunks, packed);
}

size_t deferred_chunk_count(const deferred *later) {
    return BUFFER_COUNT(stored_chunk, &later->directory);
}

static uint64_t place_of(const deferred *later, uint64_t order) {
    size_t chunk_number = ((order & ~ORDER_HELD) >> NUMBER_BITS) - 1 - later->first_ticket;
    return BUFFER_ITEMS(stored_chunk, &later->directory)[chunk_number].first_record +
           order % ((uint64_t)1 << NUMBER_BITS);
}

void deferred_mark(deferred *later, int mark, uint64_t order) {
    uint64_t place = place_of(later, order);
    atomic_fetch_or_explicit(&later->marks[mark][place / 64], (uint64_t)1 << place % 64,
                             memory_order_relaxed);
}

static bool is_set(const deferred *later, int mark, uint64_t place) {
    return later->marks[mark][place / 64] >> place % 64 & 1;
}

bool deferred_is_marked(const deferred *later, int mark, uint64_t order) {
    return is_set(later, mark, place_of(later, order));
}

bool deferred_decide(deferred *later, size_t memory, dedup_counts *counts) {
    size_t words = later->record_count / 64 + 1;
    for (size_t mark = 0; later->directory.size && mark < mark_count(later); mark++)
        later->marks[mark] = allocate(words, 8, &later->job->error);
    memory -= MIN(mark_count(later) * words * 8, memory / 2);
    bool joins = later->directory.size && joins_repeats(&later->job->options);
    if (joins)
        gifts_init(&later->gifts, later->job, later->first_ticket, deferred_chunk_count(later),
                   memory / 4);
    if (later->directory.size && !failed(&later->job->error))
        deferred_mark_losers(later, joins ? memory / 4 * 3 : memory, counts);
    if (joins && !failed(&later->job->error))
        gifts_sort(&later->gifts);
    return !failed(&later->job->error);
}

static bool read_text_again(const chunk_head *head, char *into, failure *error) {
    const input *in = &head->judged.from->in;
    span text = {into, head->judged.text.size};
    int fd = file_open(in->name, O_RDONLY | O_NONBLOCK);
    struct stat now;
    if (fd < 0)
        return fail_errno(error, "read", in->name);
    bool is_same = fstat(fd, &now) == 0 && is_unchanged(&in->status, &now) &&
                   file_read(fd, into, text.size, head->judged.offset, in->name, error) &&
                   hash_of(text) == head->digest;
    close(fd);
    return is_same || fail(error, FENDEX_BAD_INPUT, "%s changed while it was being read", in->name);
}

static void unpack_places(const deferred *later, const char *at, uint64_t first_record,
                          const judged_chunk *judged) {
    uint32_t end = 0;
    for (size_t i = 0; i < judged->count; i++) {
        unsigned byte = (uint8_t)*at++;
        uint32_t size = (uint32_t)varint_take(&at);
        end += size + (byte & HAS_GAP ? (uint32_t)varint_take(&at) : 0);
        unsigned decided = byte % (1U << FLAGS_SHIFT);
        if (decided == FATE_OPEN)
            decided = is_set(later, MARK_LOSES, first_record + i) ? FATE_REMOVE : FATE_KEEP;
        judged->places[i] = (batch_place){end - size, size, (uint8_t)decided,
                                          (uint8_t)(byte % HAS_GAP >> FLAGS_SHIFT)};
    }
}

bool deferred_take_chunk(const deferred *later, size_t number, buffer *room, judged_chunk *judged) {
    const stored_chunk *stored = &BUFFER_ITEMS(stored_chunk, &later->directory)[number];
    failure *error = &later->job->error;
    chunk_head head;
    if (!spill_read(&later->chunks, stored->offset, (char *)&head, sizeof head))
        return false;
    *judged = head.judged;
    size_t places_size =
        (judged->count + judged->count % 2) * sizeof *judged->places; /* aligns the ids */
    size_t strata_size = judged->strata ? judged->count * sizeof *judged->strata : 0;
    buffer_reset(room);
    char *bytes = buffer_extend(room, places_size + head.places_size + judged->text.size);
    if (!bytes)
        return fail_memory(error);
    char *text = bytes + places_size + head.places_size;
    judged->places = (void *)bytes;
    judged->strata = judged->strata ? (void *)(bytes + places_size) : NULL;
    judged->text.data = text;
    judged->records.text = span_from(
        judged->text, judged->text.size - MIN(judged->records.text.size, judged->text.size));
    if (!spill_read(&later->chunks, stored->offset + sizeof head, bytes + places_size,
                    stored->size - sizeof head) ||
        (is_read_again(judged) && !read_text_again(&head, text, error)))
        return false;
    unpack_places(later, bytes + places_size + strata_size, stored->first_record, judged);
    return true;
}

void deferred_free(deferred *later) {
    grouping_free(&later->positions);
    grouping_free(&later->games);
    gifts_free(&later->gifts);
    index_filters_free(&later->indexes);
    if (later->job)
        spill_free(&later->chunks);
    buffer_free(&later->directory);
    for (size_t mark = 0; mark < MARKS; mark++)
        free(later->marks[mark]);
}
