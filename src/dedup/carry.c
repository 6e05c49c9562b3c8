#include "dedup/carry.h"

#include <inttypes.h>

bool carrying_init(carrying *all, fendex_job *job) {
    const char *names = job->options.columns;
    failure *error = &job->error;
    all->job = job;
    for (span left = span_of(names && !span_is(span_of(names), "all") ? names : ""); left.size;) {
        span name = text_take_part(&left, ",");
        if (!name.size)
            return fail(error, FENDEX_BAD_USAGE,
                        "--columns takes all, none, or names with commas between them; not '%s'",
                        names);
        bool is_new = true;
        for (size_t i = 0; i < carried_count(&all->wanted); i++)
            is_new &= !span_is(name, column_at(&all->wanted, i)->name);
        if (is_new)
            columns_add_name(&all->wanted, name);
        all->rule.wanted = &all->wanted;
    }
    return buffer_ok(&all->wanted.entries, error) &&
           (!all->wanted.is_too_wide ||
            fail(error, FENDEX_BAD_USAGE, "--columns takes up to 1,024 names"));
}

void carry_name_wanted(carrying *all) {
    carry_worker room = {0};
    for (size_t i = 0; i < carried_count(&all->wanted); i++)
        column_list_add(&room.list, (listed_column){0}, column_name(&all->wanted, i), span_of(""));
    if (!room.list.failed)
        columns_survey(&all->rule, &all->found, buffer_span(&room.list), &room.values);
    carry_worker_ok(&room, &all->job->error);
    carry_worker_free(&room);
}

bool carries_from(const carrying *all, const layout *shape) {
    const form_writer *writer = all->rule.writer;
    if (!writer || all->job->options.columns || all->rule.options->is_own_form)
        return writer;
    /* A game's tags are not those of each position, and a game that is written has them anyway. */
    if (shape->has_games && all->rule.options->reading->take == TAKE_ALL)
        return false;
    if (shape->has_games && writer->keeps_games)
        return all->job->options.fill;
    /* Programs that read EPD know its opcodes, and may stumble over others. */
    return !writer->writes_move_sets || shape->form == all->to->reader;
}

static span list_columns(const carrying *all, carry_worker *own, const record *of) {
    own->list.size = 0;
    if (carries_from(all, reader_of(of)->layout))
        columns_list(&all->rule, of, &own->list);
    return own->list.failed ? span_of("") : buffer_span(&own->list);
}

span carry_survey(const carrying *all, carry_worker *own, const record *of, bool needs_list) {
    bool is_new = !of->game.whole || of->game.number != own->last_game;
    span list = is_new || needs_list ? list_columns(all, own, of) : span_of("");
    if (is_new && list.size)
        columns_survey(&all->rule, &own->found, list, &own->values);
    own->last_game = of->game.number;
    return list;
}

void carry_end_chunk(carrying *all, carry_worker *own) {
    columns_join(&all->found, &own->found);
    if (buffer_ok(&all->found.entries, &all->job->error) && all->found.is_too_wide)
        fail(&all->job->error, FENDEX_BAD_INPUT,
             "the records have over 1,024 other columns; name those to carry with --columns");
    own->found.entries.size = own->last_game = 0;
}

typedef struct {
    const carrying *all;
    carry_worker own;
} start_survey;

static void survey_record(void *context, const record *of) {
    start_survey *survey = context;
    carry_survey(survey->all, &survey->own, of, false);
}

void carry_survey_start(carrying *all, const source *first) {
    start_survey survey = {all};
    read_options options = *all->rule.options->reading;
    options.filter = NULL;
    options.switches.yields_passings = false;
    read_start(&first->shape, first->start, &options,
               (record_sink){survey_record, .context = &survey}, &all->job->error);
    if (!failed(&all->job->error) && carry_worker_ok(&survey.own, &all->job->error))
        carry_end_chunk(all, &survey.own);
    carry_worker_free(&survey.own);
}

static bool is_like_start(const column_table *own, const column_table *start) {
    for (size_t i = 0; i < carried_count(start); i++)
        if (column_at(own, i)->type != column_at(start, i)->type ||
            column_at(own, i)->is_misread != column_at(start, i)->is_misread)
            return false;
    return carried_count(own) == carried_count(start) && !own->is_too_wide;
}

/* The columns of the start, with what this record adds: more of them, or text among numbers. */
static const column_table *place_streamed(const carrying *all, carry_worker *own, span list,
                                          const record *of) {
    if (!own->has_start) {
        buffer entries = own->found.entries;
        buffer_assign(&entries, buffer_span(&all->found.entries));
        own->found = all->found;
        own->found.entries = entries;
    }
    if (!own->found.entries.failed)
        columns_survey(&all->rule, &own->found, list, &own->values);
    if (own->found.entries.failed || (own->has_start = is_like_start(&own->found, &all->found)))
        return &own->found;
    if (own->found.is_too_wide ||
        (all->rule.writer->begin && carried_count(&own->found) > carried_count(&all->found)))
        fail(&all->job->error, FENDEX_BAD_INPUT,
             "line %" PRIu64
             " has more cells than the header that was written; --columns all reads "
             "all records first, and --columns none drops such cells",
             of->line);
    columns_join(&own->found, &(column_table){0});
    return &own->found;
}

write_outcome carry_encode_fully(const carrying *all, carry_worker *own, const form_writer *writer,
                                 printer *to, const record *of, size_t number) {
    write_options writing = *all->rule.options;
    writing.count = 1;
    span merged = merged_of(&own->merged, number, &writing.count);
    span list = list_columns(all, own, of);
    if (merged.size) {
        record_fields_again(of);
        merged =
            merged_apply(merged, of, &all->job->options, &own->merged_room, &writing.is_filled);
    }
    if (all->is_streamed && !list.size && !carried_count(&all->found)) {
        writing.columns = NULL;
    } else if (all->is_streamed) {
        writing.columns = place_streamed(all, own, list, of);
    } else if (writing.columns) {
        columns_place(&all->rule, writing.columns, list, &own->values);
        writing.is_filled |= columns_fill(&all->rule, writing.columns, merged, &own->values);
    }
    writing.values = BUFFER_ITEMS(column_value, &own->values);
    writing.has_all_columns &= carries_from(all, reader_of(of)->layout);
    bool is_sound = !own->list.failed && !own->values.failed && !own->found.entries.failed;
    write_outcome outcome = is_sound ? form_encode(writer, to, of, &writing) : WRITTEN;
    reader_of(of)->filled_name.size = reader_of(of)->filled_scripts.size = 0;
    return outcome;
}

void carry_check_wanted(const carrying *all, const scan *state) {
    for (size_t i = 0; i < MIN(carried_count(&all->wanted), carried_count(&all->found)); i++) {
        span name = column_name(&all->wanted, i);
        bool exists = column_at(&all->found, i)->is_needed;
        for (span known = scan_cell_names(state); known.size && !exists;)
            exists = span_is(name, take_terminated(&known).data);
        if (!exists)
            scan_refuse_name(state, "columns", name);
    }
}

bool carry_worker_ok(const carry_worker *own, failure *error) {
    return buffer_ok(&own->found.entries, error) && buffer_ok(&own->list, error) &&
           buffer_ok(&own->values, error) && buffer_ok(&own->merged_room, error);
}

void carry_worker_free(carry_worker *freed) {
    chunk_merged_free(&freed->merged);
    BUFFERS_FREE(&freed->found.entries, &freed->list, &freed->values, &freed->merged_room);
}

void carrying_free(carrying *freed) {
    buffer_free(&freed->wanted.entries);
    buffer_free(&freed->found.entries);
}
