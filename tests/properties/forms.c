/* Reading a text in two chunks, wherever the form cuts it, gives what reading it whole does. */
#include "forms/reader.h"
#include "properties/properties.h"

typedef struct {
    buffer events;
    const read_options *options;
    bool logs_labels;
    bool is_binary;
    bool has_ended;
    size_t size_at_end;
} event_log;

size_t records_compared, games_packed;

static void log_game(buffer *events, const record *first) {
    const whole_game *whole = first->game.whole;
    uint64_t numbers[] = {first->raw.size, whole->plies,      whole->result, whole->annotation,
                          whole->notes,    whole->step_count, whole->is_cut};
    BUFFER_PUSH(events, &numbers);
    BUFFER_PUSH(events, whole->end);
    buffer_append(events, (span){(const char *)whole->moves, whole->all_plies * sizeof(move)});
    first->cache->details->append_tags(first, events);
}

static void log_record(void *context, const record *read) {
    records_compared++;
    event_log *log = context;
    uint64_t numbers[] = {read->line, read->game.number, read->game.ply, read->game.next};
    BUFFER_PUSH(&log->events, &numbers);
    if (read->game.whole && !read->game.ply)
        log_game(&log->events, read);
    buffer_append(&log->events, read->key);
    buffer_append(&log->events, read->spelling);
    const fields *known = record_fields(read);
    int64_t values[] = {known->has, known->score, known->mate, known->result, known->best};
    if (log->logs_labels) {
        buffer_append(&log->events, read->label);
        BUFFER_PUSH(&log->events, &values);
        buffer_append(&log->events, record_field(read, "id"));
    }
    for (size_t i = 0; form_at(i); i++) {
        printer written = {0};
        if (form_at(i)->writer && form_at(i)->reader && (read->line + read->game.ply + i) % 4 == 0)
            REQUIRE((form_encode(form_at(i)->writer, &written, read,
                                 &(write_options){log->options, .has_solutions = true}) <
                     LEFT_INCOMPLETE) == (written.text.size > 0));
        buffer_free(&written.text);
    }
    if (log->is_binary) {
        REQUIRE(is_single(pieces(record_board(read), BLACK, KING)) &&
                (!(known->has & HAS_MOVE) || move_is_legal(record_board(read), known->best)));
        return;
    }
    buffer fixed = {0};
    record_append_fixed(&fixed, read, &log->options->rules, CASTLING_AS_KEY);
    REQUIRE(fixed.size > 0);
    buffer_free(&fixed);
}

static void log_rejection(void *context, const rejection *rejected) {
    uint64_t numbers[] = {rejected->line, rejected->code, rejected->fault_line};
    REQUIRE(rejected->fault_line >= rejected->line && rejected->fault_column >= 1);
    event_log *log = context;
    if (!rejected->continues && !log->has_ended)
        BUFFER_PUSH(&log->events, &numbers);
    if (rejected->is_fatal && !log->has_ended) {
        log->has_ended = true;
        log->size_at_end = log->events.size;
    }
}

static void log_aside(void *context, const record *of, aside_kind kind) {
    (void)kind;
    buffer_append(&((event_log *)context)->events, of->raw);
}

static void log_remark(void *context, const record *of, const problem *found) {
    (void)of;
    buffer_append(&((event_log *)context)->events, span_of(found->message));
}

static void read_in_two(span text, size_t visible, const layout *shape, event_log *log) {
    const kernel *simd = log->options->simd;
    log->is_binary = shape->form->traits & FORM_IS_BINARY;
    reader in;
    reader_init(&in, log->options,
                (record_sink){log_record, log_rejection, log_aside, log, log_remark});
    decoded_ahead ahead = {0};
    chunk_place place = {.line = 1, .ahead = &ahead};
    if (shape->form->look_ahead)
        shape->form->look_ahead(span_head(text, visible), log->options, &ahead);
    size_t cut = shape->form->cut(shape, span_head(text, visible), false, &place);
    REQUIRE(cut <= visible);
    reader_read(&in, shape, &(chunk){span_head(text, cut), {.line = 1, .ahead = &ahead}, false});
    BUFFERS_FREE(&ahead.records, &ahead.details);
    place.line += log->is_binary ? 0 : simd->count_line_ends(text.data, text.data + cut);
    reader_read(&in, shape, &(chunk){span_from(text, cut), place, true, true});
    log->events.size = log->has_ended ? log->size_at_end : log->events.size;
    reader_free(&in);
}

static void check_form(span input, const char *from) {
    buffer padded = {0};
    span text = buffer_assign(&padded, input);
    read_options options = {.simd = kernel_choose(),
                            .from = input.size % 3 ? from : NULL,
                            .max_ply = input.size % 5 ? UNLIMITED : 3,
                            .take = input.size % 7 <= TAKE_GAME ? input.size % 7 : TAKE_ALL,
                            .has_take = input.size % 7 <= TAKE_GAME,
                            .variations = input.size % 2,
                            .switches.keeps_all_moves = input.size % 11 < 5};
    layout shape;
    failure error = {0};
    if (!layout_detect(text, "input", &options, &shape, &error)) {
        REQUIRE(failure_status(&error) == FENDEX_BAD_INPUT &&
                span_starts(span_of(error.message), "input"));
    } else {
        REQUIRE(!failed(&error));
        text = span_from(text, shape.preamble);
        /* A document's label may lie across a cut, but only in an object larger than a block. */
        bool is_document = shape.form->traits & FORM_IS_ONE_PIECE;
        options.has_play = is_document;
        read_options plainly = options;
        plainly.switches.reads_plainly = true;
        event_log whole = {.options = &plainly, .logs_labels = !is_document};
        read_in_two(text, 0, &shape, &whole);
        for (size_t quarters = 1; quarters <= 4; quarters++) {
            /* Each vector kernel gets its turn. */
            options.simd = kernel_at(quarters) && kernel_at(quarters)->is_supported()
                               ? kernel_at(quarters)
                               : plainly.simd;
            event_log halves = {.options = &options, .logs_labels = !is_document};
            read_in_two(text, text.size * quarters / 4, &shape, &halves);
            REQUIRE(span_equal(buffer_span(&whole.events), buffer_span(&halves.events)));
            buffer_free(&halves.events);
        }
        buffer_free(&whole.events);
    }
    layout_free(&shape);
    buffer_free(&padded);
}

void check_csv(span input) {
    check_form(input, "csv");
    check_rows(input, input.size);
}

void check_json(span input) {
    check_form(input, "json");
    check_rows(input, input.size);
}

void check_pgn(span input) {
    buffer text = {0};
    buffer details = {0};
    packed_game first;
    check_form(input, "pgn");
    if (kernel_choose()->pack_game)
        games_packed +=
            kernel_choose()->pack_game(buffer_assign(&text, input), UNLIMITED, &first, &details);
    BUFFERS_FREE(&text, &details);
}

void check_text(span input) {
    check_form(input, "text");
}

void check_plain(span input) {
    check_form(input, "plain");
}

void check_binpack(span input) {
    check_form(input, "binpack");
}

void check_sfbin(span input) {
    check_form(input, "sfbin");
}

void check_marlin(span input) {
    check_form(input, "marlin");
}

void check_viri(span input) {
    check_form(input, "viri");
}

void check_bullet(span input) {
    check_form(input, "bullet");
}

static void evaluate(void *context, const record *read) {
    term_usage usage = {0};
    where_holds(context, read, &usage);
    REQUIRE(!(usage.found & ~usage.asked));
    records_compared++;
}

void check_where(span input) {
    failure error = {0};
    char *text = allocate_text(&error, "%.*s", (int)input.size, input.size ? input.data : "");
    where *parsed = where_parse(text, "where", &error);
    REQUIRE(parsed || span_starts(span_of(error.message), "--where, column "));
    char line[64 + BUFFER_SLACK] = "4k3/8/8/8/8/8/4r3/R3K3 w - - ce 5; bm Kxe2;\n";
    read_options options = {.simd = kernel_choose()};
    layout shape = {0};
    if (parsed && layout_detect(span_of(line), "input", &options, &shape, &error)) {
        reader in;
        reader_init(&in, &options, (record_sink){evaluate, .context = parsed});
        reader_read(&in, &shape, &(chunk){span_of(line)});
        reader_free(&in);
    }
    layout_free(&shape);
    where_free(parsed);
    free(text);
}
