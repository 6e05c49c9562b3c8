#include "dedup/second_pass.h"
#include "base/varint.h"
#include "io/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A stored chunk is this head, any ids of strata, its places, and its text unless the
 * source has that. A place is a byte of its fate and flags, its size, and any gap before it. */
typedef struct {
    judged_chunk judged;
    int64_t digest;
    size_t places_size;
} chunk_head;

enum { FLAGS_SHIFT = 3, HAS_GAP = 0x80 };

static int64_t code_of(const void *context, const entry *of) {
    const second_pass *second = context;
    return second->job->options.holdout ? code_by_text(job_kernel(second->job), of)
                                        : board_key_hash(entry_board_key(of));
}

bool second_init(second_pass *second, const dedup_plan *plan, size_t memory) {
    fendex_job *job = plan->job;
    bool compares_games = plan->decide == DECIDE_GROUP_GAMES;
    size_t for_seen = plan->decide <= DECIDE_STREAM ? memory / 2 : 0;
    second->job = job;
    second->plan = plan;
    second->chunks = chunk_store_new(job->options.tmp, &job->error);
    seen_init(&second->seen, job->options.threads, for_seen, &job->error);
    memory -= for_seen;
    memory = joins_repeats(&job->options) ? memory / 4 * 3 : memory;
    size_t share = compares_games ? memory / 2 : memory;
    bool done = grouping_init(&second->positions, job, grouping_parts_for(job, share), share);
    second->positions.scattered.code_of = code_of;
    second->positions.scattered.code_context = second;
    return done && (!compares_games || grouping_init(&second->games, job, PARTITIONS, memory / 2));
}

static size_t mark_count(const second_pass *second) {
    return second->plan->decide == DECIDE_GROUP_GAMES ? MARKS : 1;
}

static bool is_read_again(const judged_chunk *judged) {
    return judged->from->can_be_reopened && judged->way.emit < EMIT_ENCODE_NOW;
}

bool second_store_chunk(second_pass *second, const judged_chunk *judged, buffer *room) {
    span text = span_head(judged->text, is_read_again(judged) ? 0 : SIZE_MAX);
    buffer_reset(room);
    span strata = {(const char *)judged->strata,
                   judged->strata ? judged->count * second->plan->frame_ids * sizeof *judged->strata
                                  : 0};
    char *start =
        buffer_reserve(room, sizeof(chunk_head) + strata.size + judged->count * 11 + text.size);
    if (!start)
        return fail_memory(&second->job->error);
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
    chunk_store_put(&second->chunks, judged->ticket, room);
    return !failed(&second->job->error);
}

bool second_number_chunk(second_pass *second, const judged_chunk *judged) {
    if (!second->first_records.size)
        second->first_ticket = judged->ticket;
    BUFFER_PUSH(&second->first_records, &second->record_count);
    second->record_count += judged->count;
    if (second->record_count / 8 * mark_count(second) > job_budget(second->job, MOST_FOR_MARKS))
        return fail(&second->job->error, FENDEX_NO_MEMORY,
                    "dedup can take two records for each byte of --memory; give it more");
    return buffer_ok(&second->first_records, &second->job->error);
}

static uint64_t place_of(const second_pass *second, uint64_t order) {
    size_t chunk_number = ((order & ~ORDER_HELD) >> NUMBER_BITS) - 1 - second->first_ticket;
    return BUFFER_ITEMS(uint64_t, &second->first_records)[chunk_number] +
           order % ((uint64_t)1 << NUMBER_BITS);
}

void second_mark(second_pass *second, int mark, uint64_t order) {
    uint64_t place = place_of(second, order);
    atomic_fetch_or_explicit(&second->marks[mark][place / 64], (uint64_t)1 << place % 64,
                             memory_order_relaxed);
}

static bool is_set(const second_pass *second, int mark, uint64_t place) {
    return second->marks[mark][place / 64] >> place % 64 & 1;
}

bool second_is_marked(const second_pass *second, int mark, uint64_t order) {
    return is_set(second, mark, place_of(second, order));
}

bool second_decide(second_pass *second, size_t memory, run_tally *counts) {
    fendex_job *job = second->job;
    const seen_set *seen = &second->seen;
    for (const seen_shard *each = seen->shards; each < seen->shards + seen->shard_count; each++)
        run_tally_move(counts, &(run_tally){each->count, each->groups, each->count});
    if (second_chunk_count(second)) {
        size_t words = second->record_count / 64 + 1;
        for (size_t mark = 0; mark < mark_count(second); mark++)
            second->marks[mark] = allocate(words, 8, &job->error);
        memory /= seen->reserved ? 2 : 1;
        memory -= MIN(mark_count(second) * words * 8, memory / 2);
        bool joins = joins_repeats(&job->options);
        if (joins)
            merged_init(&second->merged, job, chunk_store_count(&second->chunks), memory / 4);
        if (!failed(&job->error))
            second_mark_losers(second, joins ? memory / 4 * 3 : memory, counts);
        if (joins && !failed(&job->error))
            merged_sort(&second->merged);
    }
    seen_free(&second->seen);
    return !failed(&job->error);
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

static void unpack_places(const second_pass *second, const char *at, uint64_t first_record,
                          const judged_chunk *judged) {
    uint32_t end = 0;
    for (size_t i = 0; i < judged->count; i++) {
        unsigned byte = (uint8_t)*at++;
        uint32_t size = (uint32_t)varint_take(&at);
        end += size + (byte & HAS_GAP ? (uint32_t)varint_take(&at) : 0);
        unsigned decided = byte % (1U << FLAGS_SHIFT);
        if (decided == FATE_OPEN)
            decided = is_set(second, MARK_LOSES, first_record + i) ? FATE_REMOVE : FATE_KEEP;
        judged->places[i] = (batch_place){end - size, size, (uint8_t)decided,
                                          (uint8_t)(byte % HAS_GAP >> FLAGS_SHIFT)};
    }
}

bool second_take_chunk(const second_pass *second, size_t number, judged_chunk *judged, buffer *room,
                       buffer *places) {
    failure *error = &second->job->error;
    chunk_head head;
    if (!chunk_store_get(&second->chunks, second->first_ticket + number, room))
        return false;
    memcpy(&head, room->data, sizeof head);
    *judged = head.judged;
    char *end = buffer_extend(room, is_read_again(judged) ? judged->text.size : 0);
    places->size = 0;
    judged->places = buffer_extend(places, judged->count * sizeof *judged->places);
    if (!end || !judged->places)
        return fail_memory(error);
    char *rest = room->data + sizeof head;
    if (is_read_again(judged) && !read_text_again(&head, end, error))
        return false;
    judged->text.data = rest + head.places_size;
    judged->records.text = span_from(
        judged->text, judged->text.size - MIN(judged->records.text.size, judged->text.size));
    if (judged->strata) {
        judged->strata = (void *)rest;
        rest += judged->count * second->plan->frame_ids * sizeof *judged->strata;
    }
    unpack_places(second, rest, BUFFER_ITEMS(uint64_t, &second->first_records)[number], judged);
    return true;
}

void second_free(second_pass *second) {
    grouping_free(&second->positions);
    grouping_free(&second->games);
    merged_free(&second->merged);
    seen_free(&second->seen);
    chunk_store_free(&second->chunks);
    buffer_free(&second->first_records);
    for (size_t mark = 0; mark < MARKS; mark++)
        free(second->marks[mark]);
}
