/* The one table of options. Parsing, help, the manual page and completion all come from it, and
 * so does all that a job must know of an option for reading. */
#pragma once

#include "job/job.h"

typedef enum {
    FLAG,
    TEXT,
    INPUTS,
    NUMBER,
    SIZE,
    CHOICE, /* its `value` lists the words, in the order of their enum from `least` on */
    FORM,   /* a name from the table of forms */
    FORM_TO_WRITE,
    AMOUNT,
    SHARE,
    EXPRESSION,
    ASSUMPTION,
    KEY_RULE,
    REQUEST /* the program answers it, and runs no job */
} option_kind;

typedef enum { ON_ANY_SOURCE, ON_GAMES, ON_COLUMNS, ON_NAMED_FIELDS } option_reach;

/* What another value of an option for reading changes. Each includes those before it. */
typedef enum { CHANGES_VALUES, CHANGES_RECORDS, CHANGES_SELECTION } option_effect;

typedef struct {
    fendex_option about;
    option_kind kind;
    option_reach acts; /* of an option for reading */
    size_t offset;     /* of its member in the job */
    size_t noted;      /* of a bool there that says it was given, or 0 */
    uint64_t least;
    uint64_t most; /* 0 where there is no limit */
    bool selects;  /* it decides what a report holds */
    /* An option for reading is taken by the commands that read records, refused for an index, and
     * kept in a source's recipe (index/store/recipe.h). */
    bool is_for_reading;

    option_effect effect;
    const char *meant_for; /* where it stops a job in which it acts on nothing */
} option_row;

/* The last row has no name. */
extern const option_row OPTIONS[];

/* Whether a command takes it without listing it. */
bool option_is_shared(const option_row *which, bool reads_records);

#define OPTION_VALUE_ROOM 80

/* In one spelling, which indexes hold. Empty for the default, and for an option not for reading. */
span reading_value(const option_row *which, const fendex_job *job, const read_options *reading,
                   char room[OPTION_VALUE_ROOM]);
bool reading_is_given(const option_row *which, const fendex_job *job, const read_options *reading);
