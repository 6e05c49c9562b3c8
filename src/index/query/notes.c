#include "index/query/notes.h"

#include "forms/writing.h"

static void print_solution(printer *to, span moves, span fen_text, bool chess960) {
    fen parsed;
    problem found;
    buffer line = {0};
    size_t words = 0;
    for (span left = moves; moves_take_word(&left).size;)
        words++;
    /* A game may be Chess960 by its own tag. */
    for (int round = chess960; round < 2 && BUFFER_COUNT(move, &line) < words &&
                               fen_parse(fen_text, true, &parsed, &found);
         round++) {
        fen_resolve_castling(&parsed, round);
        line.size = 0;
        line_parse(&parsed.position, moves, &line);
    }
    if (words && BUFFER_COUNT(move, &line) == words)
        print_line(to, parsed.position, &line, print_san);
    else
        print_span(to, moves);
    to->text.failed |= line.failed;
    buffer_free(&line);
}

span notes_in_san(span notes, span fen_text, bool chess960, printer *room) {
    room->text.size = 0;
    for (note_kind kind; notes.size;) {
        span value = note_take(&notes, &kind);
        buffer_append_byte(&room->text, (char)kind);
        if (kind == NOTE_SOLUTION)
            print_solution(room, value, fen_text, chess960);
        else
            print_span(room, value);
        buffer_append_byte(&room->text, '\0');
    }
    return room->text.failed ? span_of("") : buffer_span(&room->text);
}
