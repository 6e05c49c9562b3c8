#include "pipeline/preview.h"

#include "pipeline/chunker.h"

#include <stdlib.h>
#include <unistd.h>

#define PREVIEWED_BYTES (32 * KIB)
/* The usual bytes of a record, and what compression makes of them. */
enum { RECORD = 48, DENSE_RECORD = 3, PACKING = 4 };
#define BY_MOVER_OPTIONS "--symmetry mover --ignore ep,castling"

typedef struct {
    size_t count;
    uint64_t signature; /* of the last */
    bool differ;
} puzzle_tables;

static span read_start(const input *from, char *room, failure *error) {
    size_t size = MIN((uint64_t)from->status.st_size, PREVIEWED_BYTES);
    bool done = from->text ? stream_read(from->text, room, PREVIEWED_BYTES, &size)
                           : file_read(from->fd, room, size, 0, from->name, error);
    return (span){room, done ? size : 0};
}

/* A file that cannot be read is left for the scan to report. Returns whether its form has only the
 * mover's view. */
static bool preview_file(fendex_job *job, const input_list *one, const read_options *reading,
                         bool seeks_puzzles, puzzle_tables *tables) {
    char room[PREVIEWED_BYTES + BUFFER_SLACK] = "";
    failure ignored = {0};
    input_walk walk = inputs_begin(one, &ignored);
    input first = {.fd = -1};
    span start = inputs_next(&walk, &first) ? read_start(&first, room, &ignored) : span_of("");
    layout shape = {0};
    bool is_known = (seeks_puzzles || span_find(start, '\0')) &&
                    layout_detect(start, "", reading, &shape, &ignored);
    bool is_by_mover = is_known && (shape.form->traits & FORM_IS_BY_MOVER);
    job->has_puzzles |= is_known && shape.has_puzzles;
    if (is_known && is_puzzle_table(&shape)) {
        tables->differ |= tables->count++ && shape.signature != tables->signature;
        tables->signature = shape.signature;
    }
    job->likely_records +=
        inputs_size(one) * (first.text && first.text->inner ? PACKING : 1) /
        (is_known && (shape.form->traits & FORM_IS_DENSE) ? DENSE_RECORD : RECORD);
    layout_free(&shape);
    inputs_end(&walk);
    free(first.name);
    if (first.fd >= 0)
        close(first.fd);
    return is_by_mover;
}

static bool can_be_read_twice(const char *path) {
    struct stat status;
    return !path || (path_descriptor(path, STDIN_FILENO) < 0 && stat(path, &status) == 0 &&
                     S_ISREG(status.st_mode) &&
                     (status.st_size % SMALLEST_DATABASE_PAGE ||
                      database_kind_of(path, &(failure){0}) == NO_DATABASE));
}

/* The name of a file whose form has only the mover's view, or NULL. */
static const char *preview_list(fendex_job *job, const input_list *files,
                                const read_options *reading, bool seeks_puzzles) {
    puzzle_tables tables = {0};
    for (size_t i = 0; i < input_count(files) && !failed(&job->error); i++) {
        bool are_all_puzzles = files == &job->files && input_count(files) > 1 && tables.count == i;
        input_list one = {0};
        bool is_by_mover =
            can_be_read_twice(input_path(files, i)) &&
            input_list_add(&one, path_at(&files->names, i), BUFFER_ITEMS(span, &files->contents)[i],
                           &job->error) &&
            preview_file(job, &one, reading, seeks_puzzles || are_all_puzzles, &tables);
        input_list_free(&one);
        if (is_by_mover)
            return job_keep_text(job, path_at(&files->names, i));
    }
    job->has_unlike_puzzles |=
        files == &job->files && tables.differ && tables.count == input_count(files);
    return NULL;
}

static bool is_by_mover_already(const key_rules *rules) {
    return !(~rules->ignore & (IGNORE_EP | IGNORE_CASTLING)) &&
           (rules->symmetry & (SYMMETRY_FLIP | SYMMETRY_MOVER));
}

void preview_inputs(fendex_job *job, const form_writer *output_form) {
    if (job->is_previewed || failed(&job->error))
        return;
    job->is_previewed = true;
    read_options *reading = &job->options.reading;
    read_options of_filters = {.simd = reading->simd};
    input_list filters = {0};
    inputs_expand(&job->options.excluded, &filters, &job->error);
    inputs_expand(&job->options.only, &filters, &job->error);
    const char *cause = preview_list(job, &job->files, reading, output_form != NULL);
    cause = cause ? cause : preview_list(job, &filters, &of_filters, false);
    input_list_free(&filters);
    cause =
        !cause && output_form && (output_form->traits & FORM_IS_BY_MOVER) ? "the output" : cause;
    job->compares_by_mover = cause != NULL;
    key_rules *rules = &reading->rules;
    if (!cause || is_by_mover_already(rules))
        return;
    if (job->target.appended.connection) {
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s is bullet, which needs an index that was made with " BY_MOVER_OPTIONS, cause);
        return;
    }
    rules->ignore |= IGNORE_EP | IGNORE_CASTLING;
    rules->symmetry = rules->symmetry ? rules->symmetry | SYMMETRY_FLIP : SYMMETRY_MOVER;
    job_notice(job, false,
               "%s is bullet, which holds no side to move and no rights, so every record is "
               "compared as bullet would store it",
               cause);
}

void preview_check(fendex_job *job, const char *name, bool is_by_mover) {
    job->forms_met |= is_by_mover ? 1 : 2;
    if (job->forms_met == 3 && !is_by_mover_already(&job->options.reading.rules))
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s brings bullet and another form together, which a pipe or an archive shows too "
             "late; add " BY_MOVER_OPTIONS,
             name);
}
