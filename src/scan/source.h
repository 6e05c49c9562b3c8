/* A source is one input that is being read: a file, a member of an archive, a pipe or a table. */
#pragma once

#include "forms/arrow.h"
#include "io/inputs.h"
#include "job/option_table.h"
#include "scan/source_info.h"

typedef enum { REMARK_REPAIR, REMARK_SECOND_FEN, REMARK_LONE_NUMBER, REMARK_KINDS } remark_kind;

/* What reading has shown, for the warnings at the end. */
typedef struct {
    uint64_t labelled;
    uint64_t played;
    uint64_t chess960_like;
    uint64_t low_rated;
    uint64_t unwanted;
    uint64_t without_fen;
    term_usage terms;
    term_usage other_terms[JOB_TERMS];
    value_notes values;
    struct {
        uint64_t count;
        uint64_t first_line;
    } remarks[REMARK_KINDS];
} reading_notes;

/* A source's digest is a sum over its blocks, so that it needs no pass in order. */
typedef struct {
    uint64_t sum[2];
    uint64_t offset;
    buffer waiting;
} running_digest;

typedef struct source {
    struct source *next; /* in the inputs */
    input in;
    arrow_table *table; /* NULL for any other input */
    uint64_t number;    /* from 1 */
    layout shape;
    chunk start;          /* only while the chunker asks whether to start the source */
    bool follows_content; /* an earlier source was not empty */
    source_info info;
    reading_notes notes;
    bool reaches_file_end;
    bool can_be_reopened; /* by its name, to find each chunk's bytes at its offset */
    /* For whoever claims blocks: */
    uint64_t block_size;
    look_ahead_fn *_Atomic look_ahead; /* once the form is known */
    uint64_t next_offset;
    uint64_t end_offset;
    /* For whoever has the turn: */
    chunk_place place;
    uint64_t cut_offset;
    running_digest digest;
    size_t next_attempt; /* the size at which a leftover is searched for a cut again */
} source;

static inline const char *shown_name(const source *of) {
    return strcmp(of->in.name, "-") == 0 ? "standard input" : of->in.name;
}

static inline bool has_trait(const source *of, unsigned trait) {
    return of->shape.form->traits & trait;
}

static inline bool acts_on(option_reach acts, const source *of) {
    return acts == ON_GAMES
               ? of->shape.has_games
               : acts == ON_ANY_SOURCE ||
                     has_trait(of, acts == ON_COLUMNS ? FORM_HAS_COLUMNS : FORM_HAS_NAMED_FIELDS);
}
