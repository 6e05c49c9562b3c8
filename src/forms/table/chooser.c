#include "forms/table/chooser.h"

void names_note(seen_names *seen, span name) {
    if (text_is_any(name, START_NAMES) && !seen->starts++)
        seen->first_start = seen->count;
    seen->count++;
    seen->fens += text_is_any(name, FEN_NAMES);
    seen->has_fen |= span_is(name, "fen");
    seen->has_moves |= span_is(name, "moves");
    seen->has_variant |= span_is(name, "variant");
    if (!seen->puzzle_id)
        seen->puzzle_id = puzzle_id_name(name);
}

chosen_columns choose_columns(const seen_names *seen, const char *moves,
                              const read_options *options) {
    bool has_puzzles = names_puzzles(seen);
    return (chosen_columns){
        options->column ? options->column
        : seen->has_fen ? "fen"
                        : "epd",
        seen->has_variant ? "variant" : "rules", moves || !has_puzzles ? moves : "Moves",
        options->label || !has_puzzles ? options->label : seen->puzzle_id,
        moves && !options->column && seen->starts ? seen->first_start : NO_COLUMN};
}
