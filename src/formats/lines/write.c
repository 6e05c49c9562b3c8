/* The forms with one FEN a line. */
#include "formats/writing.h"

static write_outcome encode_fen(printer *to, const record *of, const write_options *options) {
    print_fen(to, of, options);
    print(to, "\n");
    return WRITTEN;
}

static write_outcome encode_texel(printer *to, const record *of, const write_options *options) {
    print_fen(to, of, options);
    print(to, " [");
    print(to, result_decimal(record_fields(of)->result));
    print(to, "]\n");
    return WRITTEN;
}

static write_outcome encode_pipe(printer *to, const record *of, const write_options *options) {
    print_fen(to, of, options);
    print(to, " | ");
    print_signed(to, fields_number(record_fields(of), WHITE, record_board(of)->turn));
    print(to, " | ");
    print(to, result_decimal(record_fields(of)->result));
    print(to, "\n");
    return WRITTEN;
}

/* Each of the moves is from the same position. Returns false if none is legal. */
static bool print_move_set(printer *to, const char *opcode, const board *position, span text) {
    bool has_any = false;
    move legal = NULL_MOVE;
    problem found;
    for (span word; (word = moves_take_word(&text)).size;) {
        if (!move_parse(position, word, &legal, &found))
            continue;
        print(to, has_any ? " " : opcode);
        print_san_line(to, position, &legal, 1);
        has_any = true;
    }
    print(to, has_any ? ";" : "");
    return has_any;
}

static void print_moves(printer *to, const record *of) {
    const fields *known = record_fields(of);
    const board *position = record_board(of);
    if (!print_move_set(to, " bm ", position, known->best_text) && (known->has & HAS_MOVE)) {
        print(to, " bm ");
        print_san_line(to, position, &known->best, 1);
        print(to, ";");
    }
    print_move_set(to, " am ", position, known->avoid_text);
    const buffer *line = solution_of(of);
    if (BUFFER_COUNT(move, line) > 1) {
        print(to, " pv ");
        print_san_line(to, position, BUFFER_ITEMS(move, line), BUFFER_COUNT(move, line));
        print(to, ";");
    }
}

/* EPD has no escapes. */
static void print_id_operation(printer *to, span name) {
    print(to, " id \"");
    for (size_t i = 0; i < name.size; i++)
        buffer_append_byte(&to->text, (char)(name.data[i] == '"'                 ? '\''
                                             : (unsigned char)name.data[i] < ' ' ? ' '
                                                                                 : name.data[i]));
    print(to, "\";");
}

static write_outcome encode_epd(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    position_key clean;
    record_clean_fen(of, &options->reading->rules, options->castling, &clean);
    print_span(to, key_span(&clean));
    print_moves(to, of);
    if (known->has & (HAS_SCORE | HAS_MATE)) {
        int64_t value = known->has & HAS_MATE ? known->mate : known->score;
        print(to, known->has & HAS_MATE ? " dm " : " ce ");
        print_signed(to, record_board(of)->turn == WHITE ? value : -value);
        print(to, ";");
    }
    if (known->has & HAS_RESULT)
        print_format(to, " c9 \"%s\";", result_text(known->result));
    span name = name_of(of);
    if (name.size)
        print_id_operation(to, name);
    print(to, "\n");
    return WRITTEN;
}

const form_writer FEN_WRITER = {.encode = encode_fen};
const form_writer EPD_WRITER = {.encode = encode_epd};
const form_writer TEXEL_WRITER = {.needs = HAS_RESULT, .encode = encode_texel};
const form_writer PIPE_WRITER = {.needs = HAS_SCORE | HAS_RESULT, .encode = encode_pipe};
