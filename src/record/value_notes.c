#include "record/value_notes.h"

void value_notes_doubt(value_notes *notes, doubt_kind kind, doubt_cause cause, uint64_t line,
                       span value) {
    doubt *noted = &notes->doubts[kind];
    if (!noted->count++) {
        noted->first_line = line;
        noted->first_cause = cause;
        noted->first_value = excerpt_of(value);
    }
}

void value_notes_add(value_notes *to, const value_notes *more) {
    for (size_t kind = 0; kind < DOUBT_KINDS; kind++) {
        doubt *own = &to->doubts[kind];
        const doubt *other = &more->doubts[kind];
        uint64_t count = own->count + other->count;
        if (other->count && (!own->count || other->first_line < own->first_line))
            *own = *other;
        own->count = count;
    }
    to->asked += more->asked;
    to->found |= more->found;
    to->assumed += more->assumed;
    evidence_add(&to->found_by_boards, &more->found_by_boards);
}
