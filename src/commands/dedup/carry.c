#include "commands/dedup/carry.h"

#define NAMES_SHOWN 12
#define ROWS_SURVEYED 64

bool carrying_init(carrying *all, const char *names, failure *error) {
    for (span left = span_of(names && !span_is(span_of(names), "all") ? names : ""); left.size;) {
        span name = text_take_part(&left, ",");
        if (!name.size)
            return fail(error, FENDEX_BAD_USAGE,
                        "--columns takes all, or names with commas between them; not '%s'", names);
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

void carry_name_wanted(carrying *all, failure *error) {
    carry_worker room = {0};
    for (size_t i = 0; i < carried_count(&all->wanted); i++)
        column_list_add(&room.list, (listed_column){0}, column_name(&all->wanted, i), span_of(""));
    if (!room.list.failed)
        columns_survey(&all->rule, &all->found, buffer_span(&room.list), &room.values);
    carry_worker_ok(&room, error);
    carry_worker_free(&room);
}

/* Whether the record can only show what the survey has seen already. */
static bool is_like_last(const carrying *all, const carry_worker *own, const record *of) {
    const layout *shape = reader_of(of)->layout;
    if (of->game.whole && of->game.number == own->last_game)
        return true;
    if (all->rule.options->columns)
        return false;
    bool label_has_all = all->rule.writer->writes_label && !shape->label_is_name &&
                         !reader_of(of)->options->no_labels;
    if (label_has_all || !shape->form->cell_at || shape->form->named_cells || of->game.whole)
        return label_has_all;
    /* A table has the same columns in every row, so only one that has been empty can yet matter. */
    bool has_new_column = own->surveyed < ROWS_SURVEYED;
    for (size_t i = 0; i < carried_count(&own->found); i++)
        has_new_column |= column_at(&own->found, i)->type == COLUMN_EMPTY;
    return !has_new_column;
}

span carry_survey(const carrying *all, carry_worker *own, const record *of, bool needs_list) {
    own->list.size = 0;
    if (!all->rule.writer || (!all->rule.options->columns && all->rule.writer->keeps_games &&
                              of->game.whole && reader_of(of)->options->take != TAKE_ALL))
        return span_of("");
    bool is_new = !is_like_last(all, own, of);
    if (is_new || (needs_list && all->rule.options->columns))
        columns_list(&all->rule, of, &own->list);
    if (is_new && !own->list.failed)
        columns_survey(&all->rule, &own->found, buffer_span(&own->list), &own->values);
    own->surveyed++;
    own->last_game = of->game.number;
    return all->rule.options->columns && !own->list.failed ? buffer_span(&own->list) : span_of("");
}

void carry_end_chunk(carrying *all, carry_worker *own, failure *error) {
    columns_join(&all->found, &own->found);
    if (buffer_ok(&all->found.entries, error) && all->found.is_too_wide &&
        all->rule.options->columns)
        fail(error, FENDEX_BAD_INPUT,
             "the records have over 1,024 other columns; name those to carry with --columns");
    own->found.entries.size = own->surveyed = own->last_game = 0;
}

write_outcome carry_encode(const carrying *all, carry_worker *own, const form_writer *writer,
                           printer *to, const record *of, size_t number,
                           const job_options *options) {
    write_options writing = *all->rule.options;
    writing.count = 1;
    span gift = gift_of(&own->gifts, number, &writing.count);
    own->list.size = 0;
    if (writing.columns)
        columns_list(&all->rule, of, &own->list);
    if (gift.size) {
        record_fields_again(of);
        gift = gift_take(gift, of, options, &own->gift_room, &writing.is_filled);
    }
    if (writing.columns && !own->list.failed) {
        columns_place(&all->rule, writing.columns, buffer_span(&own->list), &own->values);
        writing.is_filled |= columns_fill(&all->rule, writing.columns, gift, &own->values);
        writing.values = BUFFER_ITEMS(column_value, &own->values);
    }
    write_outcome outcome =
        own->list.failed || own->values.failed ? WRITTEN : form_encode(writer, to, of, &writing);
    reader_of(of)->filled_name.size = 0;
    return outcome;
}

/* Returns how many there are. */
static size_t print_names(printer *to, const column_table *of, bool are_needed) {
    size_t count = 0;
    for (size_t i = 0; i < carried_count(of); i++) {
        if (column_at(of, i)->is_needed != are_needed || ++count > NAMES_SHOWN)
            continue;
        print(to, count > 1 ? ", " : "");
        print_visible(to, text_head(column_name(of, i), 40));
    }
    if (count > NAMES_SHOWN)
        print_format(to, " and %zu more", count - NAMES_SHOWN);
    return count;
}

void carry_warn(const carrying *all, fendex_job *job, const char *form_name) {
    printer names = {0};
    bool is_dropping = all->rule.writer && !all->rule.options->columns;
    size_t count =
        is_dropping || all->rule.wanted ? print_names(&names, &all->found, is_dropping) : 0;
    span list = buffer_span(&names.text);
    if (count && buffer_ok(&names.text, &job->error) && is_dropping)
        job_notice(job, true, "%s is written without %.*s; --columns all carries %s along",
                   form_name, (int)list.size, list.data, count == 1 ? "it" : "them");
    else if (count)
        job_notice(job, true, "no record has a value in %.*s for --columns", (int)list.size,
                   list.data);
    buffer_free(&names.text);
}

bool carry_worker_ok(const carry_worker *own, failure *error) {
    return buffer_ok(&own->found.entries, error) && buffer_ok(&own->list, error) &&
           buffer_ok(&own->values, error) && buffer_ok(&own->gift_room, error);
}

void carry_worker_free(carry_worker *freed) {
    buffer *owned[] = {&freed->found.entries, &freed->list, &freed->values, &freed->gift_room};
    chunk_gifts_free(&freed->gifts);
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        buffer_free(owned[i]);
}

void carrying_free(carrying *freed) {
    buffer_free(&freed->wanted.entries);
    buffer_free(&freed->found.entries);
}
