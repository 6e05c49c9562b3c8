#include "record/value_notes.h"

void value_notes_doubt(value_notes *notes, doubt_kind kind, unsigned cause, uint64_t line,
                       span value) {
    doubt *noted = &notes->doubts[kind];
    if (!noted->count++) {
        noted->first_line = line;
        noted->first_value = excerpt_of(value);
    }
    noted->causes |= cause;
}

static void add_evidence(evidence *to, evidence more) {
    to->agreeing += more.agreeing;
    to->contradicting += more.contradicting;
}

void value_notes_add(value_notes *to, const value_notes *more) {
    for (size_t kind = 0; kind < DOUBT_KINDS; kind++) {
        doubt *own = &to->doubts[kind];
        const doubt *other = &more->doubts[kind];
        if (other->count && (!own->count || other->first_line < own->first_line)) {
            own->first_line = other->first_line;
            own->first_value = other->first_value;
        }
        own->count += other->count;
        own->causes |= other->causes;
    }
    to->asked += more->asked;
    to->found |= more->found;
    to->assumed += more->assumed;
    to->comment_kinds |= more->comment_kinds;
    add_evidence(&to->of_sides, more->of_sides);
    add_evidence(&to->of_mates, more->of_mates);
}
