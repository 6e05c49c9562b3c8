/* The expression of --where. Any number of threads may evaluate one. */
#pragma once

#include "record/record.h"

typedef struct where where;

/* What an expression has met. Its terms and fields have a bit each, as far as the bits go. */
typedef struct {
    uint64_t asked;
    uint64_t found;      /* some record had a value for it */
    uint64_t counted_on; /* a field's value was wanted as a number */
    uint64_t numbers;    /* and was one */
} term_usage;

static inline void term_usage_add(term_usage *to, const term_usage *more) {
    *to = (term_usage){to->asked | more->asked, to->found | more->found,
                       to->counted_on | more->counted_on, to->numbers | more->numbers};
}

/* NULL on failure. `option` is the name that a message gives it. */
where *where_parse(const char *text, const char *option, failure *error);
void where_free(where *freed);

bool where_holds(const where *expression, const record *of, term_usage *usage);

/* A number that is equal for records with an equal value, and for those without one. A move, a
 * score or a result is taken in that image. */
uint64_t where_group(const where *expression, const record *of, int image, term_usage *usage);

/* A sort code that rises with the value, or falls. It is the greatest where there is none. */
int64_t where_rank(const where *expression, const record *of, bool is_reversed, term_usage *usage);

/* Fails for the first term that never had a value in the source called `name`, and for a field that
 * never was the number that it is compared with. `cell_names` are what the records have, as
 * hint_at_name() takes them. */
bool where_check_usage(const where *expression, const term_usage *usage, const char *name,
                       span cell_names, failure *error);

/* The expression of these two may be NULL. */
bool where_has_term(const where *expression, const char *name);

/* HAS_SCORE and HAS_RESULT, as far as it looks at those. */
unsigned where_fields(const where *expression);

/* The name of a term that another image of a position would change, or NULL. */
const char *where_sided_term(const where *expression);

/* True where every position of a game's main line gives the same answer. */
bool where_is_of_game(const where *expression);

/* Whether it reads the column of that name as a tag. */
bool where_names_field(const where *expression, span name);
