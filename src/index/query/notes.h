/* What a report says about a record beside its label, such as a puzzle's solution. An occurrence
 * carries them as text: for each, its kind as a byte, its value, and a terminator. */
#pragma once

#include "base/printer.h"
#include "base/text.h"

typedef enum {
    NOTE_WRITTEN, /* a puzzle's FEN before its set-up move */
    NOTE_SOLUTION,
    NOTE_EVENT,
    NOTE_WHITE,
    NOTE_BLACK,
    NOTE_DATE,
    NOTE_PLIES,
    NOTE_DISTANCE, /* these two only for a pair of near puzzles in CSV */
    NOTE_SQUARES,
    NOTE_ROUND,
    NOTE_SCORE, /* these three for --conflicts; a whole game always has its result */
    NOTE_RESULT,
    NOTE_MOVE,
    NOTE_COLUMN, /* one for each of --columns: its name, COLUMN_SEPARATOR and its value */
    NOTE_FIELDS, /* only for --conflicts, which takes it off the front */
    /* Only JSON and the page have these: */
    NOTE_ANNOTATION, /* a game's, in bytes */
    NOTE_IMAGE,      /* that takes its first position to its key */
    NOTE_LAST_FEN
} note_kind;

/* For the kinds before NOTE_COLUMN. */
static inline const char *note_name(note_kind kind) {
    return (const char *[]){"written",  "solution", "event", "white", "black",  "date", "plies",
                            "distance", "squares",  "round", "score", "result", "move"}[kind];
}

#define COLUMN_SEPARATOR '\x1f'

/* Takes the name off a column's note, which leaves its value. */
static inline span note_take_column_name(span *note) {
    span name = span_between(note->data, span_find(*note, COLUMN_SEPARATOR));
    *note = span_from(*note, name.size + 1);
    return name;
}

static inline void note_add(buffer *notes, note_kind kind, span value) {
    if (!value.size)
        return;
    buffer_append_byte(notes, (char)kind);
    append_terminated(notes, value);
}

/* `notes` must not be empty. */
static inline span note_take(span *notes, note_kind *kind) {
    *kind = (note_kind)notes->data[0];
    *notes = span_from(*notes, 1);
    return take_terminated(notes);
}

/* Empty where there is none. */
static inline span note_find(span notes, note_kind wanted) {
    for (note_kind kind; notes.size;) {
        span value = note_take(&notes, &kind);
        if (kind == wanted)
            return value;
    }
    return span_of("");
}

/* The same notes, in `room`, with a solution that is legal from `fen_text` in SAN. */
span notes_in_san(span notes, span fen_text, bool chess960, printer *room);
