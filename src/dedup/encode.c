/* From a chunk and its records' fates to the bytes that are written. Records are copied from the
 * chunk's text where that has their bytes. Otherwise the chunk is read once more, and each record
 * that goes anywhere is encoded as it comes by. */
#include "dedup/run.h"

typedef struct {
    dedup_run *run;
    run_worker *own;
    const judged_chunk *judged;
    size_t copied; /* how far the bytes between records, such as comments, are dealt with */
    size_t next;   /* the number of the record that comes by next */
    printer room;
} encoding;

/* The last record of a file may lack its line end, and a FEN among others has none. */
static void end_line(const encoding *e, buffer *to, span bytes) {
    if (!e->judged->way.is_binary && bytes.size && !is_line_end(span_end(bytes)[-1]) &&
        !span_ends(bytes, UTF8_BOM))
        buffer_append_byte(to, '\n');
}

static span bytes_at(const encoding *e, const batch_place *place) {
    return (span){e->judged->text.data + place->offset, place->size};
}

static void copy_up_to(encoding *e, size_t offset) {
    if (offset > e->copied)
        buffer_append(&e->own->kept.text,
                      (span){e->judged->text.data + e->copied, offset - e->copied});
}

static bool is_marked(const encoding *e, const batch_place *place) {
    return e->run->job->options.mark && place->fate == FATE_REMOVE;
}

static bool stays(const encoding *e, const batch_place *place) {
    return place->fate == FATE_KEEP || place->fate == FATE_HEADER || is_marked(e, place);
}

static size_t begin_frame(const encoding *e, const batch_place *place) {
    size_t size = e->run->plan.frame_ids * sizeof(uint64_t);
    if (size)
        buffer_append(&e->own->kept.text, (span){(const char *)e->judged->strata +
                                                     (size_t)(place - e->judged->places) * size,
                                                 size});
    buffer_extend(&e->own->kept.text, sizeof(frame_head));
    return e->own->kept.text.size;
}

static void end_frame(const encoding *e, const batch_place *place, size_t start) {
    frame_end(&e->own->kept.text, start,
              (place->fate == FATE_HEADER   ? FRAME_HEADER
               : place->flags & IS_HELD_OUT ? FRAME_HELD_OUT
                                            : FRAME_KEPT) |
                  (is_marked(e, place) ? FRAME_MARKED : 0U));
}

static void keep(encoding *e, const batch_place *place, span bytes) {
    buffer *to = &e->own->kept.text;
    if (e->run->plan.arranges) {
        size_t start = begin_frame(e, place);
        buffer_append(to, bytes);
        end_line(e, to, bytes);
        end_frame(e, place, start);
    } else if (is_marked(e, place)) {
        e->run->plan.written->writer->append_marked(to, bytes);
        e->own->tally.marked++;
    } else {
        buffer_append(to, bytes);
    }
}

static void copy_removed(const encoding *e) {
    const judged_chunk *judged = e->judged;
    for (const batch_place *each = judged->places; each < judged->places + judged->count; each++) {
        if (each->fate != FATE_REMOVE && each->fate != FATE_HEADER)
            continue;
        buffer_append(&e->own->removed.text, bytes_at(e, each));
        if (each->offset + each->size < judged->text.size)
            end_line(e, &e->own->removed.text, bytes_at(e, each));
    }
}

static void copy_kept(encoding *e) {
    const batch_place *end = e->judged->places + e->judged->count;
    for (const batch_place *each = e->judged->places; e->judged->way.writer && each < end; each++)
        e->own->tally.altered += each->fate == FATE_KEEP && (each->flags & IS_ALTERED);
    for (const batch_place *each = e->judged->places; e->run->plan.arranges && each < end; each++)
        if (stays(e, each))
            keep(e, each, bytes_at(e, each));
    if (e->run->plan.arranges)
        return;
    for (const batch_place *each = e->judged->places; each < end; each++) {
        if (each->fate == FATE_KEEP || each->fate == FATE_HEADER || !each->size)
            continue;
        copy_up_to(e, each->offset);
        e->copied = each->offset + each->size;
        if (is_marked(e, each))
            keep(e, each, bytes_at(e, each));
    }
    copy_up_to(e, e->judged->text.size);
}

/* --fix: a record takes the place of its old bytes. `of` is NULL where those stay. */
static void fix_next(encoding *e, const record *of) {
    const batch_place *place = &e->judged->places[e->next++];
    const job_options *options = &e->run->job->options;
    if (!e->run->plan.arranges && place->size) {
        copy_up_to(e, place->offset);
        e->copied = place->offset + place->size;
    }
    if (!stays(e, place))
        return;
    e->room.text.size = 0;
    if (of)
        record_append_fixed(&e->room.text, of, &options->reading.rules, options->castling);
    keep(e, place, of ? buffer_span(&e->room.text) : bytes_at(e, place));
}

static write_outcome encode(const encoding *e, printer *to, const record *of) {
    return carry_encode(&e->run->plan.carried, &e->own->carry, e->judged->way.writer, to, of,
                        e->next - 1);
}

/* Merged values and columns can make a chunk's records any number of times larger, so they go out
 * in parts. A sample of each game needs its records in one part. */
static void relieve(const encoding *e) {
    buffer *kept = &e->own->kept.text;
    if (kept->size < 2 * MIB || !e->run->plan.rewrites || kept->failed ||
        is_per_game_asked(&e->run->job->options))
        return;
    arrangement_add(&e->run->kept, (size_t)(e->own - e->run->workers), e->judged->ticket, 0, kept,
                    true);
    kept->size = 0;
}

static void encode_next(encoding *e, const record *of) {
    const batch_place *place = &e->judged->places[e->next++];
    run_tally *counts = &e->own->tally;
    bool is_removed = place->fate == FATE_REMOVE && e->run->removed.bytes.out;
    if (!is_removed && !stays(e, place))
        return;
    if (place->flags & HAS_COUNTED_FIELDS)
        record_fields_again(of);
    if (is_removed) {
        encode(e, &e->own->removed, of);
        return;
    }
    relieve(e);
    e->room.text.size = 0;
    bool is_direct = !e->run->plan.arranges && !is_marked(e, place);
    write_outcome outcome = encode(e, is_direct ? &e->own->kept : &e->room, of);
    if (!is_direct && !is_left_out(outcome))
        keep(e, place, buffer_span(&e->room.text));
    if (place->fate != FATE_KEEP || outcome == WRITTEN)
        return;
    e->own->losses |= outcome;
    counts->left_late += is_left_out(outcome);
    ++*(!is_left_out(outcome)        ? &counts->altered
        : outcome == LEFT_INCOMPLETE ? &counts->incomplete
                                     : &counts->unfit);
}

static void take_record(void *context, const record *of) {
    encoding *e = context;
    if (!of || of->game.kind == STEP_RECORD)
        (e->judged->way.writer ? encode_next : fix_next)(e, of);
}

static void pass_rejection(void *context, const rejection *rejected) {
    if (!rejected->is_part)
        take_record(context, NULL);
}

static void pass_aside(void *context, const record *of, aside_kind kind) {
    (void)of, (void)kind;
    take_record(context, NULL);
}

/* The reader hands over what it did the first time, so its calls count off the batch's places. */
static bool read_again(encoding *e, scan *scanned) {
    read_options options = scanned->reading;
    options.filter = NULL;
    options.switches.yields_passings = false;
    options.switches.reads_again = true;
    reader in;
    reader_init(&in, &options, (record_sink){take_record, pass_rejection, pass_aside, e});
    while (e->next < e->judged->places_before)
        take_record(e, NULL);
    reader_read(&in, &e->judged->from->shape, &e->judged->records);
    if (e->judged->way.writer)
        scan_add_values(scanned, e->judged->from, &in.cache.notes);
    else if (!e->run->plan.arranges)
        copy_up_to(e, e->judged->text.size);
    bool done = reader_ok(&in, &e->run->job->error);
    reader_free(&in);
    return done;
}

bool run_encode(dedup_run *run, run_worker *own) {
    failure *error = &run->job->error;
    encoding e = {run, own, &own->judged};
    emission emit = own->judged.way.emit;
    buffer_reset(&own->kept.text);
    buffer_reset(&own->removed.text);
    if (emit == EMIT_ENCODE_LATER || (emit == EMIT_FIX && own->judged.has_written_fens))
        read_again(&e, &run->scanned);
    else
        copy_kept(&e);
    if (emit != EMIT_ENCODE_LATER && run->removed.bytes.out)
        copy_removed(&e);
    buffer_ok(&e.room.text, error);
    buffer_free(&e.room.text);
    return buffer_ok(&own->kept.text, error) && buffer_ok(&own->removed.text, error) &&
           carry_worker_ok(&own->carry, error) && !failed(error);
}
