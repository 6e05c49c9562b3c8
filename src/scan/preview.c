#include "scan/preview.h"

#include "scan/chunker.h"
#include "scan/table_input.h"

#include <stdlib.h>
#include <unistd.h>

#define SMALLEST_DATABASE_PAGE 512
#define PREVIEWED_BYTES SAMPLE_MIN
/* The usual bytes of a record, and what compression makes of them. */
enum { RECORD = 48, DENSE_RECORD = 3, PACKING = 4 };
#define BY_MOVER_OPTIONS "--symmetry mover --ignore ep,castling"

typedef struct {
    fendex_job *job;
    const read_options *reading;
    input_preview *found; /* NULL where only binary forms are told */
    size_t sources;       /* with content */
    size_t puzzle_tables;
    uint64_t signature; /* of the last */
    bool differ;
} previewer;

/* Gives the start of a pipe a second time, and then the rest. */
typedef struct {
    stream base;
    span left;
    char start[PREVIEWED_BYTES];
} replay;

static bool fill_from_replay(stream *self, char *into, size_t room, size_t *got) {
    span *left = &((replay *)self)->left;
    if (!left->size)
        return stream_read(self->inner, into, room, got);
    *got = (size_t)(span_copy(into, span_head(*left, room)) - into);
    *left = span_from(*left, *got);
    return true;
}

static span read_start(const input *from, char *room, failure *error) {
    size_t size = MIN((uint64_t)from->status.st_size, PREVIEWED_BYTES);
    bool done = from->text ? stream_read(from->text, room, PREVIEWED_BYTES, &size)
                           : file_read(from->fd, room, size, 0, from->name, error);
    return (span){room, done ? size : 0};
}

static void note_layout(previewer *p, const layout *shape) {
    input_preview *found = p->found;
    const form_reader *own = form_of_bytes(shape);
    found->has_games |= shape->has_games && !shape->has_puzzles;
    found->has_chains |= (own->traits & FORM_IS_DENSE) != 0;
    found->has_puzzles |= shape->has_puzzles;
    found->first_form = found->first_form ? found->first_form : own;
    found->has_mixed_forms |= own != found->first_form;
    found->has_unlike_headers |= !(own->traits & FORM_HAS_COLUMNS) || !own->cell_at;
    p->differ |= p->sources++ && shape->signature != p->signature;
    p->signature = shape->signature;
    p->puzzle_tables += is_puzzle_table(shape);
}

static void preview_table(previewer *p, const char *name, bool is_first) {
    fendex_job *job = p->job;
    layout shape = {form_for_writing("jsonl")->reader};
    if (is_first && !job_preview_table(job, p->reading, name, &shape))
        return;
    note_layout(p, &shape);
}

/* Leaves an input open for the scan, with its start unread. */
static void hold_open(fendex_job *job, input_walk *walk, input *first, span start) {
    replay *again = first->text ? stream_wrap(walk->top, sizeof *again) : NULL;
    if (again) {
        again->base.fill = fill_from_replay;
        again->left = span_between(again->start, span_copy(again->start, start));
    }
    if (first->text)
        first->text = walk->top = (stream *)again;
    job->first.walk = *walk;
    job->first.in = *first;
}

/* A file that cannot be read is left for the scan to report, unless it is the job's first input and
 * `is_held` for the scan. Returns whether its form has only the mover's view. */
static bool preview_file(previewer *p, const input_list *one, bool is_first, bool is_held) {
    fendex_job *job = p->job;
    char room[PREVIEWED_BYTES + BUFFER_SLACK] = "";
    failure ignored = {0};
    input_walk walk = is_held ? job_walk(job, &job->files) : inputs_begin(one, &ignored);
    walk.reads_tables = job->on_table && (is_held || p->found);
    input first = {.fd = -1};
    bool is_open = inputs_next(&walk, &first);
    span start = is_open && !first.is_table ? read_start(&first, room, walk.error) : span_of("");
    layout shape = {0};
    bool is_known = start.size && (p->found || span_find(start, '\0')) &&
                    layout_detect(start, "", p->reading, &shape, &ignored);
    unsigned traits = is_known ? shape.form->traits : 0;
    if (p->found && is_known && !shape.is_empty)
        note_layout(p, &shape);
    if (p->found && first.is_table)
        preview_table(p, first.name, is_first);
    if (p->found)
        p->found->has_many_sources |= walk.zip != NULL;
    job->likely_records += inputs_size(one) * (first.text && first.text->inner ? PACKING : 1) /
                           (traits & FORM_IS_DENSE ? DENSE_RECORD : RECORD);
    layout_free(&shape);
    if (is_held && is_open) {
        hold_open(job, &walk, &first, start);
    } else {
        inputs_end(&walk);
        free(first.name);
        if (first.fd >= 0)
            close(first.fd);
    }
    return traits & FORM_IS_BY_MOVER;
}

static bool is_stream(const char *path) {
    struct stat status;
    return path && (path_descriptor(path, STDIN_FILENO) >= 0 ||
                    (stat(path, &status) == 0 && !S_ISREG(status.st_mode)));
}

/* Merely to open and close a database would drop the locks that this process holds on it. */
bool is_database_file(const char *path, failure *error) {
    struct stat status;
    return path && !is_stream(path) && stat(path, &status) == 0 &&
           status.st_size % SMALLEST_DATABASE_PAGE == 0 &&
           database_kind_of(path, error) != NO_DATABASE;
}

/* The name of a file whose form has only the mover's view, or NULL. */
static const char *preview_list(previewer *p, const input_list *files) {
    fendex_job *job = p->job;
    const char *by_mover = NULL;
    for (size_t i = 0; i < input_count(files) && !failed(&job->error); i++) {
        const char *path = input_path(files, i);
        bool is_held = is_stream(path);
        input_list one = {0};
        if ((is_held ? p->found && i == 0 : !is_database_file(path, &(failure){0})) &&
            input_list_add(&one, path_at(&files->names, i), BUFFER_ITEMS(span, &files->contents)[i],
                           &job->error) &&
            preview_file(p, &one, i == 0, is_held) && !by_mover)
            by_mover = job_keep_text(job, path_at(&files->names, i));
        input_list_free(&one);
    }
    return by_mover;
}

static bool is_by_mover_already(const key_rules *rules) {
    return !(~rules->ignore & (IGNORE_EP | IGNORE_CASTLING)) &&
           (rules->symmetry & (SYMMETRY_FLIP | SYMMETRY_MOVER));
}

static void compare_by_mover(fendex_job *job, const char *cause) {
    key_rules *rules = &job->options.reading.rules;
    if (!cause || is_by_mover_already(rules))
        return;
    if (job->target.appended.connection) {
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s is bullet, which needs an index that was made with " BY_MOVER_OPTIONS, cause);
        return;
    }
    rules->ignore |= IGNORE_EP | IGNORE_CASTLING;
    rules->symmetry = rules->symmetry & ~(unsigned)SYMMETRY_MOVER ? rules->symmetry | SYMMETRY_FLIP
                                                                  : SYMMETRY_MOVER;
    job_notice(job, false,
               "%s is bullet, which holds no side to move and no rights, so every record is "
               "compared as bullet would store it",
               cause);
}

void preview_inputs(fendex_job *job, const read_options *planned) {
    input_preview *found = &job->previewed;
    if (found->is_done || failed(&job->error))
        return;
    previewer p = {job, planned ? planned : &job->options.reading, planned ? found : NULL};
    compare_by_mover(job, preview_list(&p, &job->files));
    found->is_done = true;
    found->has_unlike_puzzles = p.differ && p.puzzle_tables == input_count(&job->files);
    found->has_unlike_headers |=
        p.differ || p.sources < input_count(&job->files) || found->has_many_sources;
    found->has_many_sources |= input_count(&job->files) > 1;
    found->has_unlike_headers &= found->has_many_sources;
}

void preview_output(fendex_job *job, const form_writer *output_form) {
    compare_by_mover(job, output_form->traits & FORM_IS_BY_MOVER ? "the output" : NULL);
}

void preview_filters(fendex_job *job) {
    input_list filters = {0};
    inputs_expand(&job->options.excluded, &filters, &job->error);
    inputs_expand(&job->options.only, &filters, &job->error);
    const char *by_mover =
        preview_list(&(previewer){job, &(read_options){.simd = job_kernel(job)}}, &filters);
    input_list_free(&filters);
    if (by_mover && !is_by_mover_already(&job->options.reading.rules))
        fail(&job->error, FENDEX_BAD_USAGE,
             "the filter %s is bullet, which holds no side to move and no rights; to compare every "
             "record in that way, add " BY_MOVER_OPTIONS,
             by_mover);
}

void preview_check(fendex_job *job, const char *name, bool is_by_mover) {
    job->forms_met |= is_by_mover ? 1 : 2;
    if (job->forms_met == 3 && !is_by_mover_already(&job->options.reading.rules))
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s brings bullet and another form together, which a pipe or an archive shows too "
             "late; add " BY_MOVER_OPTIONS,
             name);
}
