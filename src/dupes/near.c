/* --near: puzzles are grouped by their side to move and the first move of their solution, and each
 * group is searched for boards that are nearly equal. Under --symmetry a puzzle is first turned by
 * its solution, and not as its key is: two boards that differ on one square may have keys that face
 * opposite ways. */
#include "dupes/dupes.h"
#include "io/spill.h"
#include "report/pair.h"
#include "sort/neighbours.h"

/* An entry's key is the position's packed key, and then its side to move and its solution. The
 * payload is a `facing`, and its occurrence. */
typedef struct {
    dupes *d;
    size_t number;
    buffer last; /* the entry that was added last, which may stand for more records */
    buffer sketches;
    spill entries; /* a sketch's id is where its entry lies */
    buffer pair;
    uint64_t pairs;
    cache_gap gap;
} near_worker;

typedef struct __attribute__((packed, may_alias)) {
    uint64_t planes[4]; /* of its sketch */
    uint64_t count;     /* of the records that it stands for */
    uint8_t to_key;     /* the image that takes the written board to its key */
    uint8_t to_sketch;  /* and to the board that is compared */
    bool has_rights;    /* to castle, so it has no mirror image of its own */
} facing;

/* White is to move, and the solution starts on the queen's side, as far as the symmetries allow. */
static int image_by_solution(const key_rules *rules, int turn, const move *moves, size_t count) {
    size_t first = 0;
    while (first + 1 < count && moves[first] == NULL_MOVE)
        first++;
    bool flips = (rules->symmetry & (SYMMETRY_FLIP | SYMMETRY_MOVER)) && turn == BLACK;
    bool mirrors = (rules->symmetry & SYMMETRY_MIRROR) && file_of(move_from(moves[first])) > FILE_D;
    return (flips ? IMAGE_FLIP : 0) | (mirrors ? IMAGE_MIRROR : 0);
}

void near_add(dupes *d, const scan_worker *worker, buffer *room, const record *read,
              const occurrence *place) {
    const key_rules *rules = &worker->owner->reading.rules;
    const board *position = record_board(read);
    board_key packed;
    size_t moves_at = buffer_assign(room, record_board_key(read, &packed)).size + sizeof(move);
    buffer_extend(room, sizeof(move));
    line_parse(position, note_find(place->notes, NOTE_SOLUTION), room);
    size_t key_size = room->size;
    if (key_size == moves_at || room->failed)
        return;
    move *moves = BUFFER_ITEMS(move, room) + moves_at / sizeof(move);
    size_t count = (key_size - moves_at) / sizeof(move);
    int image = image_by_solution(rules, position->turn, moves, count);
    moves[-1] = (move)(position->turn ^ ((image & IMAGE_FLIP) != 0));
    for (size_t i = 0; i < count; i++)
        moves[i] = move_image(moves[i], image);
    int64_t hash = hash_of((span){(const char *)&moves[-1], 2 * sizeof(move)});
    bitboard planes[4];
    board_planes(image ? (board[]){board_image(position, image)} : position, planes);
    BUFFER_ADD(facing, room, {planes[0], planes[1], planes[2], planes[3]}, 1,
               (uint8_t)record_image(read), (uint8_t)image,
               position->castling && !(rules->ignore & IGNORE_CASTLING));
    char *to = buffer_reserve(room, occurrence_packed_most(place));
    if (to)
        grouping_add(&d->puzzles, worker->number, hash, worker->next_order,
                     (span){room->data, key_size},
                     span_between(room->data + key_size, occurrence_pack(to, place)));
}

static span packed_key_in(const entry *of) {
    return board_key_span(entry_board_key(of));
}

static span solution_in(const entry *of) {
    return span_after(entry_key(of), packed_key_in(of));
}

static const facing *facing_of(const entry *of) {
    return (const facing *)entry_payload(of).data;
}

static bool is_start_of(span start, span whole) {
    return span_equal(start, span_head(whole, start.size));
}

/* One position, or one position and its image, is a group of the report already. */
static bool is_pair(const entry *a, const entry *b, bitboard differing) {
    const facing *one = facing_of(a);
    const facing *other = facing_of(b);
    if ((one->has_rights && other->has_rights &&
         ((one->to_sketch ^ other->to_sketch) & IMAGE_MIRROR)) ||
        !(is_start_of(solution_in(a), solution_in(b)) ||
          is_start_of(solution_in(b), solution_in(a))))
        return false;
    return !span_equal(packed_key_in(a), packed_key_in(b)) ||
           (differing && one->to_key != other->to_key);
}

static void append_entry(near_worker *own, uint64_t place) {
    entry head;
    char *room = spill_read(&own->entries, place, (char *)&head, sizeof head)
                     ? buffer_extend(&own->pair, entry_size(&head))
                     : NULL;
    if (room)
        spill_read(&own->entries, place, room, entry_size(&head));
}

static const entry *entry_after(const entry *one) {
    return (const entry *)span_end(entry_bytes(one));
}

/* Pairs come in the order of their distance, and then of the input. A payload is both entries. */
static bool add_pair(void *context, const sketch *a, const sketch *b) {
    near_worker *own = context;
    own->pair.size = 0;
    append_entry(own, a->id);
    append_entry(own, b->id);
    if (!buffer_ok(&own->pair, &own->d->job->error) || failed(&own->d->job->error))
        return false;
    const entry *one = (const entry *)own->pair.data;
    const entry *other = entry_after(one);
    uint64_t rank =
        (uint64_t)count_squares(sketches_differ(a, b)) << 61 | MIN(one->order, other->order);
    if (is_pair(one, other, sketches_differ(a, b))) {
        grouping_add(&own->d->pairs, own->number, (int64_t)hash_rank((int64_t)rank),
                     MAX(one->order, other->order), span_of(""), buffer_span(&own->pair));
        own->pairs++;
    }
    return true;
}

static void store_last(near_worker *own) {
    fendex_job *job = own->d->job;
    if (!buffer_ok(&own->last, &job->error) || !own->last.size)
        return;
    sketch added = {.id = spill_size(&own->entries)};
    memcpy(added.planes, facing_of((const entry *)own->last.data), sizeof added.planes);
    BUFFER_PUSH(&own->sketches, &added);
    spill_append(&own->entries, buffer_span(&own->last));
    own->last.size = 0;
    if (own->sketches.size > job_budget(job, MOST_FOR_NEAR_SKETCHES))
        fail(&job->error, FENDEX_NO_MEMORY,
             "--near needs 160 bytes of --memory for each puzzle with the most common first move; "
             "give it more");
}

static void search_group(near_worker *own) {
    fendex_job *job = own->d->job;
    store_last(own);
    if (buffer_ok(&own->sketches, &job->error) && !failed(&job->error))
        find_neighbours(BUFFER_ITEMS(sketch, &own->sketches), BUFFER_COUNT(sketch, &own->sketches),
                        (int)job->options.near, add_pair, own);
    own->sketches.size = 0;
    spill_clear(&own->entries);
}

/* Equal positions are a group of the report already, so the first with the shortest solution stands
 * for them. */
static void search_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    near_worker *own = &((near_worker *)context)[worker];
    own->number = worker;
    for (const entry *next; !failed(&own->d->job->error) && (next = sorter_next(sorted));) {
        const entry *last = own->last.size ? (const entry *)own->last.data : NULL;
        if (!source_id_at(own->d, entry_payload(next).data + sizeof(facing)))
            continue;
        if (last && is_start_of(entry_key(last), entry_key(next)) &&
            memcmp(facing_of(last), facing_of(next), offsetof(facing, count)) == 0) {
            ((facing *)(own->last.data + sizeof *last + last->key_size))->count++;
            continue;
        }
        (last && last->sort_code != next->sort_code ? search_group : store_last)(own);
        buffer_assign(&own->last, entry_bytes(next));
    }
    search_group(own);
}

void near_find_pairs(dupes *d) {
    fendex_job *job = d->job;
    size_t memory = job_budget(job, FOR_NEAR_CANDIDATES) / job->options.threads;
    near_worker *all = WORKER_POOL(near_worker, job);
    for (EACH_WORKER(near_worker, own, all)) {
        *own = (near_worker){d, .entries = spill_new(job->options.tmp, &job->error)};
        own->entries.tail_max = memory;
    }
    if (grouping_init(&d->pairs, job, PARTITIONS, job_budget(job, FOR_NEAR_PAIRS)))
        grouping_run(&d->puzzles, search_partition, all);
    for (EACH_WORKER(near_worker, own, all)) {
        d->pair_count += own->pairs;
        spill_free(&own->entries);
    }
    WORKER_POOL_FREE(all, &all->last, &all->sketches, &all->pair);
    job_set_total(job, "near_pairs", d->pair_count);
}

typedef struct {
    dupes *d;
    printer *to;
    uint64_t left;
    near_pair pair;
} pair_printing;

static bitboard squares_image(bitboard squares, int image) {
    bitboard turned = 0;
    while (squares)
        turned |= bit(take_square(&squares) ^ image);
    return turned;
}

static void print_pair(pair_printing *plan, const entry *one) {
    const entry *const both[] = {one, entry_after(one)};
    const dupes *d = plan->d;
    near_pair *pair = &plan->pair;
    sketch boards[2];
    facing faces[2];
    for (size_t i = 0; i < 2; i++) {
        const entry *stored = both[i ^ (both[0]->order > both[1]->order)];
        place_list *own = &pair->puzzles[i].record;
        char key[KEY_ROOM];
        memcpy(boards[i].planes, facing_of(stored), sizeof boards[i].planes);
        pair->puzzles[i].count = facing_of(stored)->count;
        faces[i] = *facing_of(stored);
        place_list_begin(own, d->contents,
                         board_key_text((const board_key *)packed_key_in(stored).data, key));
        if (!place_list_add_packed(own, span_from(entry_payload(stored), sizeof(facing)),
                                   source_list_ids(&d->draft.sources)) ||
            !place_list_sort(own) || !place_list_next(own))
            return;
    }
    for (size_t i = 0; i < 2; i++)
        pair->puzzles[i].squares =
            squares_image(sketches_differ(&boards[0], &boards[1]), faces[i].to_sketch);
    pair->squares = squares_image(pair->puzzles[0].squares, faces[0].to_key);
    pair->image = faces[0].to_sketch ^ faces[1].to_sketch;
    pair_print(plan->to, d->job->options.format, pair, &d->style);
    printer_relieve(plan->to);
}

static void print_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    pair_printing *plan = context;
    for (const entry *next;
         plan->left && !failed(&plan->d->job->error) && (next = sorter_next(sorted)); plan->left--)
        print_pair(plan, (const entry *)entry_payload(next).data);
}

void print_pairs(dupes *d, printer *to, uint64_t most) {
    if (!d->pair_count)
        return;
    pair_printing plan = {d, to, most};
    for (size_t i = 0; i < 2; i++)
        place_list_init(&plan.pair.puzzles[i].record, 0, d->job->options.tmp, &d->job->error);
    d->pairs.is_quiet = true;
    grouping_visit(&d->pairs, 0, PARTITIONS, 1, print_partition, &plan);
    for (size_t i = 0; i < 2; i++)
        place_list_free(&plan.pair.puzzles[i].record);
}
