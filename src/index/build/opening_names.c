#include "index/build/opening_names.h"

#include "scan/scan.h"

typedef struct {
    int64_t id;
    uint64_t order;
    size_t offset;
    size_t size;
} listed_name;

bool opening_names_add(opening_names *to, fendex_job *job, uint64_t order,
                       const sql_value row[NAME_COLUMNS]) {
    size_t offset = to->records.size;
    values_append(&to->records,
                  (sql_value[]){{VALUE_NULL}, row[NAME_KEY], row[NAME_ECO], row[NAME_NAME]},
                  NAME_COLUMNS);
    BUFFER_ADD(listed_name, &to->directory, hash_of(row[NAME_KEY].bytes), order, offset,
               to->records.size - offset);
    if (to->records.size + to->directory.size > job_budget(job, MOST_FOR_NAMES))
        return fail(&job->error, FENDEX_NO_MEMORY,
                    "the opening names may take an eighth of --memory; give it more");
    return buffer_ok(&to->records, &job->error) && buffer_ok(&to->directory, &job->error);
}

typedef struct {
    opening_names *into;
    pthread_mutex_t lock;
    buffer text;
    uint64_t nameless;
} name_reading;

/* PGN has the name in two tags. */
static void append_name(buffer *to, const record *named) {
    size_t before = to->size;
    buffer_append(to, record_field(named, "name"));
    if (to->size == before)
        buffer_append(to, record_field(named, "Opening"));
    span variation = record_field(named, "Variation");
    buffer_append(to, span_of(variation.size && to->size > before ? ": " : ""));
    buffer_append(to, variation);
    if (to->size == before && !record_field(named, "eco").size)
        buffer_append(to, record_field(named, "id"));
}

static void add_name(scan_worker *worker, const record *named) {
    name_reading *reading = scan_context(worker);
    fendex_job *job = worker->owner->job;
    pthread_mutex_lock(&reading->lock);
    size_t eco_size = buffer_assign(&reading->text, record_field(named, "eco")).size;
    append_name(&reading->text, named);
    span text = buffer_span(&reading->text);
    reading->nameless += !text.size;
    if (buffer_ok(&reading->text, &job->error) && text.size)
        opening_names_add(reading->into, job, worker->next_order,
                          (sql_value[]){{VALUE_NULL},
                                        text_value(named->key),
                                        text_value(span_head(text, eco_size)),
                                        text_value(span_from(text, eco_size))});
    pthread_mutex_unlock(&reading->lock);
}

bool opening_names_read(opening_names *into, fendex_job *job) {
    if (!input_count(&job->options.names))
        return true;
    const read_options *given = &job->options.reading;
    read_options options = {given->rules,      given->simd,
                            .take = TAKE_END,  .max_ply = UNLIMITED,
                            .no_labels = true, .switches.guesses_moves = true};
    name_reading reading = {into, PTHREAD_MUTEX_INITIALIZER};
    input_list files = {0};
    scan state = {0};
    if (inputs_expand(&job->options.names, &files, &job->error) &&
        scan_side_inputs(&state, job, &files, &options,
                         &(scan_sink){.accept = add_name, .context = &reading})) {
        if (!into->directory.size)
            fail(&job->error, FENDEX_BAD_INPUT,
                 "--names found no name: it needs a column 'name' or 'eco', and one with a FEN or "
                 "named 'pgn', 'moves' or 'uci'");
        else if (reading.nameless)
            job_notice(job, false, "--names passed over %zu without a name",
                       (size_t)reading.nameless);
        job_set_total(job, "names", BUFFER_COUNT(listed_name, &into->directory));
    }
    scan_free(&state);
    input_list_free(&files);
    buffer_free(&reading.text);
    return !failed(&job->error);
}

static int by_id(const void *first, const void *second) {
    const listed_name *a = first;
    const listed_name *b = second;
    return a->id != b->id ? THREE_WAY(a->id, b->id) : THREE_WAY(a->order, b->order);
}

static bool next_name(void *context, int64_t *id, span *row) {
    opening_names *of = context;
    const listed_name *names = BUFFER_ITEMS(listed_name, &of->directory);
    for (; of->next < BUFFER_COUNT(listed_name, &of->directory) &&
           names[of->next].id <= of->range.last;
         of->next++) {
        const listed_name *each = &names[of->next];
        if (each->id < of->range.first || (of->next && each[-1].id == each->id))
            continue;
        *id = each->id;
        *row = (span){of->records.data + each->offset, each->size};
        of->next++;
        return true;
    }
    return false;
}

row_feed opening_names_feed(opening_names *of, hash_range range) {
    if (!of->next)
        buffer_sort(&of->directory, sizeof(listed_name), by_id);
    of->range = range;
    return (row_feed){next_name, of};
}

void opening_names_free(opening_names *freed) {
    BUFFERS_FREE(&freed->records, &freed->directory);
}
