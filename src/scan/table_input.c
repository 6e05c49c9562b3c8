#include "scan/table_input.h"

#include "base/text.h"
#include "forms/field_map.h"

void fendex_job_on_table(fendex_job *job, fendex_table_fn *call, void *context) {
    job->on_table = call;
    job->table_context = context;
}

bool fendex_job_needs_column(const fendex_job *job, const char *name) {
    const read_options *reading = &job->options.reading;
    if (!name)
        return !reading->column;
    span own = span_of(name);
    field_role role = role_of(own, reading);
    if (!job->switches.row_numbers || job->options.rejects || job_has_terms(job) ||
        reading->has_take || job->previewed.has_moves || table_depends_on(own, reading) ||
        role == ROLE_RESULT)
        return true;
    /* The scores of several files must be in one unit. */
    if (input_count(&job->files) > 1 && (role == ROLE_SCORE || role == ROLE_LIKELY_RESULT))
        return true;
    if (reading->filter && where_names_field(reading->filter, own))
        return true;
    if (reading->filter || reading->min_elo)
        return role != ROLE_COUNT ||
               text_is_any(own, "id label WhiteElo BlackElo white_elo black_elo Date UTCDate");
    /* A row whose score is missing is ranked by its mate. */
    bool ranks_by_fields = !reading->label || text_is_any(span_of(reading->label), SCORE_LABELS);
    return keeps_by_value(&job->options) && ranks_by_fields &&
           (role == ROLE_SCORE || role == ROLE_MATE || text_is_any(own, "id label"));
}

bool job_preview_table(fendex_job *job, const read_options *reading, const char *name,
                       layout *shape) {
    arrow_table *opened = job_open_table(job, reading, name);
    /* It was opened with only the columns that positions need. */
    if (opened && table_may_have_games(opened) && job->switches.row_numbers && !reading->has_take) {
        job->previewed.has_moves = true;
        table_close(opened);
        opened = job_open_table(job, reading, name);
    }
    return (job->first.table = opened) && table_peek(opened, shape);
}

arrow_table *job_open_table(fendex_job *job, const read_options *reading, const char *name) {
    arrow_table *previewed = job->first.table;
    if (previewed && strcmp(name, path_at(&job->files.names, 0)) == 0) {
        job->first.table = NULL;
        return table_adopt(previewed, name, reading);
    }
    struct ArrowArrayStream source = {0};
    job->on_table(job->table_context, name, &source);
    if (!source.release)
        fail(&job->error, FENDEX_BAD_INPUT, "cannot open %s", name);
    return table_open(source, name, reading, keeps_by_value(&job->options), &job->error);
}
