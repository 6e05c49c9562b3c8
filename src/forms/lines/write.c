/* The forms with one FEN a line. */
#include "forms/writing.h"

static write_outcome encode_fen(printer *to, const record *of, const write_options *options) {
    print_fen(to, of, options);
    print(to, "\n");
    return WRITTEN;
}

static write_outcome encode_texel(printer *to, const record *of, const write_options *options) {
    print_fen(to, of, options);
    print(to, " [");
    print_points(to, record_fields(of));
    print(to, "]");
    if (options->is_own_form && (record_fields(of)->has & (HAS_SCORE | HAS_MATE))) {
        print(to, " ");
        print_signed(to, fields_number(record_fields(of), WHITE, record_board(of)->turn));
    }
    print(to, "\n");
    return WRITTEN;
}

/* Those after the score and the result, as they stand. The third may be a move from a repeat. */
static void print_further_cells(printer *to, const record *of) {
    char name[24] = "3";
    if (!record_field(of, name).size && (record_fields(of)->has & HAS_MOVE)) {
        print(to, " | ");
        print_uci(to, record_board(of), record_fields(of)->best);
    }
    for (uint64_t next = 4; record_field(of, name).size; *text_write_count(name, next++) = '\0') {
        print(to, " | ");
        print_span(to, record_field(of, name));
    }
}

static write_outcome encode_pipe(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    write_outcome losses = WRITTEN;
    print_fen(to, of, options);
    print(to, " | ");
    print_signed(to, in_16_bits(fields_number(known, WHITE, record_board(of)->turn), &losses));
    print(to, " | ");
    print_points(to, &(fields){.result = known->result});
    if (options->is_own_form)
        print_further_cells(to, of);
    print(to, "\n");
    return losses;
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
        print_san(to, position, legal);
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
        print_san(to, position, known->best);
        print(to, ";");
    }
    print_move_set(to, " am ", position, known->avoid_text);
    const buffer *line = solution_of(of);
    if (BUFFER_COUNT(move, line) > 1) {
        print(to, " pv ");
        print_line(to, *record_board(of), line, print_san);
        print(to, ";");
    }
}

/* `dm` is only for the side that mates, so the other has its mate in `ce`. */
static write_outcome print_score(printer *to, const fields *known, int mover) {
    int64_t value =
        (int64_t)(known->has & HAS_MATE ? known->mate : known->score) * (mover == WHITE ? 1 : -1);
    bool is_mating = (known->has & HAS_MATE) && value > 0;
    int64_t fitted = MAX(MIN(value, EPD_SCORE_MAX), -EPD_SCORE_MAX);
    if (known->has & HAS_MATE) {
        value = is_mating ? value : -2 * value - EPD_MATE;
        fitted = is_mating ? value : MIN(value, -EPD_SCORE_MAX - 1);
    }
    print(to, is_mating ? " dm " : " ce ");
    print_signed(to, fitted);
    print(to, ";");
    return fitted == value ? WRITTEN : LOST_SCORE;
}

/* EPD has no escapes, and a string has under 256 bytes. */
static write_outcome print_string(printer *to, span whole) {
    span name = text_head(whole, 255);
    print(to, " \"");
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        c = (char)(c == '"' ? '\'' : (unsigned char)c < ' ' ? ' ' : c);
        to->has_replaced |= c != name.data[i];
        buffer_append_byte(&to->text, c);
    }
    print(to, "\";");
    return name.size < whole.size ? LOST_LABEL : WRITTEN;
}

/* An opcode is a letter and up to 14 letters, digits or underscores. */
static write_outcome print_column(printer *to, span name, column_value value, column_type type) {
    print(to, " ");
    for (size_t i = 0; i < MIN(name.size, 15); i++) {
        char c = name.data[i];
        buffer_append_byte(&to->text, (char)(is_letter(c) || (i && is_digit(c)) ? c
                                             : i                                ? '_'
                                                                                : 'X'));
    }
    write_outcome losses = name.size > 15 ? LOST_LABEL : WRITTEN;
    if (value.kind != CARRIED_OPERANDS && (type == COLUMN_TEXT || is_missing_text(value.text)))
        return losses | print_string(to, value.text);
    print(to, value.text.size ? " " : "");
    print_span(to, value.text);
    print(to, ";");
    return losses;
}

static write_outcome encode_epd(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    position_key clean;
    if (options->is_own_form && record_fen(of) && record_fen(of)->fields[FIELD_FULLMOVE].size) {
        print_fen(to, of, options);
    } else {
        record_clean_fen(of, &options->reading->rules, options->castling, &clean);
        print_span(to, key_span(&clean));
    }
    print_moves(to, of);
    write_outcome losses = WRITTEN;
    if (known->has & (HAS_SCORE | HAS_MATE))
        losses = print_score(to, known, record_board(of)->turn);
    if (known->has & HAS_RESULT)
        print_format(to, " c9 \"%s\";", result_text(known->result));
    span name = name_of(of);
    if (name.size) {
        print(to, " id");
        losses |= print_string(to, name);
    }
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        /* Many suites use c9 for a comment of their own. */
        span opcode = column_name(options->columns, i);
        bool is_taken = (known->has & HAS_RESULT) && span_is(opcode, "c9");
        if (column_value_is_there(options->values[i]))
            losses |= print_column(to, is_taken ? span_of("c9_") : opcode, options->values[i],
                                   column_type_at(options->columns, i));
    }
    print(to, "\n");
    return losses;
}

const form_writer FEN_WRITER = {.encode = encode_fen};
const form_writer EPD_WRITER = {.rounds_results = true,
                                .own_columns = "bm am pv ce dm id",
                                .meaningful_columns = "c9 hmvc fmvn moves",
                                .writes_move_sets = true,
                                .encode = encode_epd};
const form_writer TEXEL_WRITER = {.needs = HAS_RESULT, .encode = encode_texel};
const form_writer PIPE_WRITER = {
    .needs = HAS_SCORE | HAS_RESULT, .rounds_results = true, .encode = encode_pipe};
