/* An option that selects records or names a cell, and acts on none of the inputs, is mistyped or
 * meant for other files. Its job would seem to have done what was asked, so it stops. */
#include "base/nearest.h"
#include "scan/scan.h"

static bool must_act(const scan *state, const option_row *which) {
    return which->meant_for && reading_is_given(which, state->job, &state->reading);
}

/* A part of a build says nothing about the other parts, nor a filter about the inputs. */
static bool reads_all_inputs(const scan *state) {
    return !state->is_of_filters && !state->job->options.slice && !state->job->options.is_part;
}

static bool check_forms(const scan *state) {
    const source *shown = state->last_with_content;
    if (!shown || !reads_all_inputs(state))
        return true;
    for (const option_row *each = OPTIONS; each->about.name; each++)
        if (must_act(state, each) && !state->job->acting_options[each - OPTIONS])
            return fail(&state->job->error, FENDEX_BAD_USAGE,
                        "--%s cannot act on %s (%s)%s: it is for %s", each->about.name,
                        shown_name(shown), shown->shape.form->description,
                        shown->follows_content ? " or any other input" : "", each->meant_for);
    return true;
}

bool scan_match_options(scan *state, const source *next) {
    const input_list *files = &state->job->files;
    for (const option_row *each = OPTIONS; each->about.name && !next->shape.is_empty; each++)
        state->job->acting_options[each - OPTIONS] |=
            must_act(state, each) && acts_on(each->acts, next);
    state->job->has_played_moves |= next->shape.has_games || next->shape.has_puzzles;
    state->last_with_content = next->shape.is_empty ? state->last_with_content : next;
    bool is_last = next->number == input_count(files) &&
                   strcmp(next->in.name, path_at(&files->names, next->number - 1)) == 0;
    return !is_last || check_forms(state);
}

/* ---- Names that no record has ---- */

static void note_name(scan *state, span name) {
    char *end = state->cell_names + state->cell_names_size;
    if (!name.size || span_find(name, '\0') ||
        state->cell_names_size + name.size >= sizeof state->cell_names)
        return;
    for (span left = scan_cell_names(state); left.size;)
        if (span_equal(take_terminated(&left), name))
            return;
    *span_copy(end, name) = '\0';
    state->cell_names_size += name.size + 1;
}

static void note_cell(void *state, const named_cell *each) {
    note_name(state, each->name);
}

void scan_note_names(scan_worker *worker, const record *of) {
    const form_reader *read_as = worker->current.from->shape.form;
    buffer tags = {0};
    if (of->cache->details->append_tags)
        of->cache->details->append_tags(of, &tags);
    for (span left = buffer_span(&tags); left.size && !tags.failed; take_terminated(&left))
        note_name(worker->owner, take_terminated(&left));
    if (read_as->each_cell)
        read_as->each_cell(of, note_cell, worker->owner);
    buffer_free(&tags);
    worker->names_to_note--;
}

const char *scan_inputs_name(const scan *state) {
    return chunker_source_count(&state->chunks) == 1 ? shown_name(state->chunks.first)
                                                     : "any input";
}

bool scan_refuse_name(const scan *state, const char *option, span name) {
    return fail(&state->job->error, FENDEX_BAD_USAGE,
                "no record of %s has a value in '%s' for --%s%s", scan_inputs_name(state),
                excerpt_of(name).text, option, hint_at_name(name, scan_cell_names(state)).text);
}

bool scan_check_fields(const scan *state) {
    const value_notes *values = &state->notes.values;
    const read_options *given = &state->reading;
    if (!values->asked || !reads_all_inputs(state))
        return true;
    if (given->score && !(values->found & (HAS_SCORE | HAS_MATE)) &&
        !values->doubts[UNREAD_SCORE].count && !values->doubts[DOUBTFUL_SCORE].count)
        return scan_refuse_name(state, "score", span_of(given->score));
    return !given->result || (values->found & HAS_RESULT) || values->doubts[UNREAD_RESULT].count ||
           values->doubts[DOUBTFUL_RESULT].count ||
           scan_refuse_name(state, "result", span_of(given->result));
}

bool scan_check_options(const scan *state) {
    const read_options *given = &state->reading;
    failure *error = &state->job->error;
    state->job->has_played_moves |= state->notes.played > 0;
    if (!check_forms(state) || !reads_all_inputs(state))
        return !failed(error);
    if (given->filter && !where_check_usage(given->filter, &state->notes.terms,
                                            scan_inputs_name(state), scan_cell_names(state), error))
        return false;
    if (!state->counts.records)
        return true;
    if (given->label && !state->notes.labelled)
        return scan_refuse_name(state, "label", span_of(given->label));
    if (state->job->has_played_moves || (given->has_play && !given->play))
        return true;
    if (given->moves)
        return scan_refuse_name(state, "moves", span_of(given->moves));
    return !given->has_play ||
           fail(error, FENDEX_BAD_USAGE,
                "no record of %s has moves for --play; name their column with --moves",
                scan_inputs_name(state));
}
