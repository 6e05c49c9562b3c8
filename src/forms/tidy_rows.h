/* The batched path of the forms whose records are rows. A form finds each row's FEN and label, the
 * kernel keys a run of them into the batch, and the sink takes the run at once. Any other row
 * becomes a record, in its turn. */
#pragma once

#include "forms/field_map.h"

/* Whether the source's rows may go to the batch. `has_cells` says that the form can find their
 * values too. */
static inline bool rows_take_batch(const reader *in, bool has_cells) {
    const read_options *options = in->options;
    /* The first records are searched for names, in case --label names none of them. */
    return in->batch && !(options->label && in->notes_names) && !options->filter &&
           !options->switches.reads_plainly && !in->layout->has_games && !in->layout->has_puzzles &&
           !in->layout->has_variants &&
           (in->batch->needs != NEEDS_VALUES ||
            (has_cells && field_map_is_plain(&in->layout->map)));
}

/* A label that needs no more than its digits to be ranked. */
static inline bool is_plain_rank(span label) {
    span digits = span_from(label, span_starts(label, "-"));
    bool is_number = digits.size - 1 < 9 && (digits.data[0] != '0' || label.size == 1);
    for (size_t i = 0; i < digits.size; i++)
        is_number &= is_digit(digits.data[i]);
    return is_number;
}

/* Gives a row what the batch needs beside its key. False where that needs a record. */
static ALWAYS_INLINE bool row_meets_needs(reader *in, tidy_row *row, span score, span result) {
    return in->batch->needs == NEEDS_VALUES
               ? row_read_values(in, row, score, result)
               : in->batch->needs != NEEDS_RANKS || is_plain_rank(row->label);
}

/* Adds the first of the rows to the batch, as far as they are tidy. Returns how many. */
static inline size_t rows_take(reader *in, const tidy_row *rows, size_t count, uint64_t line) {
    count = in->options->simd->key_rows(rows, count, &in->options->rules, in->batch);
    if (count)
        in->sink.accept_lines(in->sink.context, rows, count, line);
    return count;
}

#define ROWS_A_RUN 64

/* Takes the next row off `text` if it is one line, and all but its FEN is tidy. */
typedef bool row_finder(reader *in, const void *own, span *text, tidy_row *found);
/* Takes any row off `text`, and hands it over. Returns the number of its lines. */
typedef uint64_t row_reader(reader *in, const void *own, span *text, uint64_t line);

/* Reads a chunk of rows. The tidy ones go to the batch in runs, unless `find` is NULL. `own` is for
 * the two functions. */
static ALWAYS_INLINE void rows_read(reader *in, const chunk *claimed, const void *own,
                                    row_finder *find, row_reader *read_one) {
    uint64_t line = claimed->place.line;
    for (span text = claimed->text; text.size && !in->has_enough;) {
        tidy_row rows[ROWS_A_RUN];
        size_t count = 0;
        while (find && count < ROWS_A_RUN && text.size && find(in, own, &text, &rows[count]))
            count++;
        for (size_t done = 0; done < count; done++) {
            done += rows_take(in, rows + done, count - done, line + done);
            if (done < count)
                read_one(in, own, &rows[done].raw, line + done);
        }
        line += count;
        if (count < ROWS_A_RUN && text.size)
            line += read_one(in, own, &text, line);
    }
}

/* So many stay in the fastest cache for a sink that takes them at once. */
#define LINES_A_RUN 256

/* The same for lines that start with their FEN, which the kernel finds itself. A `separator` ends
 * the FEN, unless it is 0. */
static ALWAYS_INLINE void rows_read_lines(reader *in, const chunk *claimed, const void *own,
                                          char separator, row_reader *read_one) {
    uint64_t line = claimed->place.line;
    in->batch->separator = separator;
    for (span text = claimed->text; text.size && !in->has_enough;) {
        size_t count =
            in->options->simd->key_lines(&text, &in->options->rules, in->batch, LINES_A_RUN);
        if (count)
            in->sink.accept_lines(in->sink.context, NULL, count, line);
        line += count;
        if (count < LINES_A_RUN && text.size)
            line += read_one(in, own, &text, line);
    }
}
