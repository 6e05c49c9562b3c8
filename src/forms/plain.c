/* Stockfish's plain training format: an entry runs from a `fen` line to an `e` line. */
#include "chess/fen_text.h"
#include "forms/line_text.h"
#include "forms/writing.h"

static bool starts_entry(span line) {
    return span_is(text_take_word(&line), "fen");
}

/* Cuts before the last `fen` line. */
static size_t cut_entries(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)shape, (void)give_up, (void)place;
    for (size_t end = whole_lines(text); end;) {
        size_t begin = end;
        while (begin && is_line_end(text.data[begin - 1]))
            begin--;
        while (begin && !is_line_end(text.data[begin - 1]))
            begin--;
        if (starts_entry((span){text.data + begin, end - begin}))
            return begin;
        end = begin;
    }
    return 0;
}

/* Extends the record through its `e` line; false if another entry or the end comes first. */
static bool take_entry(reader *in, span *text, record *entry, uint64_t *lines) {
    const char *wanted = in->options->label ? in->options->label : "result";
    while (text->size) {
        span left = *text;
        span raw;
        span line = take_raw_line(in->options->simd, &left, &raw);
        if (starts_entry(line))
            break;
        *text = left;
        entry->raw.size += raw.size;
        ++*lines;
        span name = text_take_word(&line);
        if (span_is(name, "e"))
            return true;
        entry->is_skipped |= span_ends(line, " 32002") && span_is(name, "score");
        if (!in->options->no_labels && span_is(name, wanted))
            entry->label = span_trim(line);
    }
    return false;
}

static void read_entries(reader *in, const chunk *claimed) {
    span text = claimed->text;
    for (uint64_t number = claimed->place.line; text.size && !in->has_enough; number++) {
        record entry = {.line = number};
        span line = take_raw_line(in->options->simd, &text, &entry.raw);
        span rest;
        if (is_blank_or_comment(line))
            continue;
        if (!starts_entry(line))
            reader_reject_as(in, &entry, PROBLEM_SYNTAX, line.data, "expected a 'fen' line");
        else if (!take_entry(in, &text, &entry, &number))
            reader_reject_as(in, &entry, PROBLEM_SYNTAX, line.data, "the entry has no 'e' line");
        else if (reader_identify(in, &entry, skip_lead(line), (span){0}, &rest))
            reader_accept(in, &entry);
    }
}

static bool resumes_at(span line, chunk_place *place) {
    (void)place;
    return starts_entry(line);
}

static size_t skip_entry(const kernel *simd, span text, bool is_last, chunk_place *place) {
    return skip_lines(simd, text, is_last, place, resumes_at);
}

static span named_field(const record *of, const char *name) {
    for (span text = of->raw; text.size;) {
        span line = text_take_line(&text);
        if (span_is(text_take_word(&line), name))
            return span_trim(line);
    }
    return (span){0};
}

/* Takes a name and the whole number after it, to the end of the line. */
static ALWAYS_INLINE bool take_tidy_number(span *text, const char *name, int32_t *number) {
    if (!span_starts(*text, name))
        return false;
    const char *at = text->data + strlen(name);
    bool is_negative = at < span_end(*text) && *at == '-';
    const char *digits = at += is_negative;
    for (*number = 0; at < span_end(*text) && at - digits < 6 && is_digit(*at); at++)
        *number = *number * 10 + (*at - '0');
    *number = is_negative ? -*number : *number;
    *text = span_between(at, span_end(*text));
    return at > digits;
}

/* An entry exactly as Stockfish writes it. */
static bool fill_tidily(span text, fields *into) {
    int32_t score;
    int32_t ply;
    int32_t sign;
    if (text.size < 12 || !span_starts(text, "\nmove ") || !is_digit(text.data[7]) ||
        !is_digit(text.data[9]))
        return false;
    span word = {text.data + 6, 4 + (size_t)is_lower(text.data[10])};
    text = span_after(text, word);
    if (!is_lower(word.data[0]) || !is_lower(word.data[2]) ||
        !take_tidy_number(&text, "\nscore ", &score) || !take_tidy_number(&text, "\nply ", &ply) ||
        !take_tidy_number(&text, "\nresult ", &sign) || !span_equal(text, span_of("\ne\n")) ||
        ply < 0 || sign < -1 || sign > 1)
        return false;
    *into = (fields){HAS_SCORE | HAS_RESULT | HAS_PLY,
                     score,
                     .result = result_of_sign(sign, WHITE),
                     .ply = (uint32_t)ply,
                     .best_text = word,
                     .line_text = into->line_text};
    return true;
}

static void fill_plainly(const record *of, span text, fields *into) {
    while (text.size) {
        span value = text_take_line(&text);
        span name = text_take_word(&value);
        uint64_t ply;
        double sign;
        if (is_missing_text(value = span_trim(value)))
            continue;
        if (span_is(name, "move")) {
            into->best_text = value;
        } else if (span_is(name, "score") && !(into->has & (HAS_SCORE | HAS_MATE))) {
            if (!fields_read_score(into, value, false))
                record_doubt(of, UNREAD_SCORE, 0, value);
        } else if (span_is(name, "result") && !(into->has & HAS_RESULT)) {
            if (number_parse(value, &sign) && (sign == 1 || sign == 0 || sign == -1))
                fields_set_points(into, (sign + 1) / 2);
            else if (!fields_read_result(into, value))
                record_doubt(of, UNREAD_RESULT, 0, value);
        } else if (span_is(name, "ply") && text_to_count(span_trim(value), &ply)) {
            into->ply = (uint32_t)MIN(ply, INT32_MAX);
            into->has |= HAS_PLY;
        }
    }
}

static void fill_fields(const record *of, fields *into) {
    span text = span_after(of->raw, of->written);
    if (reader_of(of)->options->switches.reads_plainly || !fill_tidily(text, into))
        fill_plainly(of, text, into);
    if ((into->has & HAS_SCORE) && into->score == SKIP_SCORE) {
        into->has ^= HAS_SCORE | IS_SKIPPED;
        into->score = 0;
    }
    reader_orient(of, into, record_board(of)->turn, HAS_SCORE | HAS_RESULT, HAS_SCORE | HAS_RESULT);
    fields_take_move(of, into);
}

static fit probe(const source_start *start, layout *shape) {
    shape->labels.is_movers = start->options->pov != POV_WHITE;
    span text = start->content;
    span first = take_content_line(&text);
    span second = take_content_line(&text);
    bool fits =
        starts_entry(first) && text_is_any(text_take_word(&second), "move score ply result e");
    return fits || start->is_named ? FITS_SURELY : FITS_NOT;
}

const form_reader PLAIN_READER = {.description = "plain",
                                  .probe = probe,
                                  .cut = cut_entries,
                                  .read = read_entries,
                                  .skip = skip_entry,
                                  .details = {fill_fields, named_field}};

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    board *position = (board[]){*record_board(of)};
    write_outcome losses = drop_chess960(position, known->best);
    if (is_left_out(losses))
        return losses;
    int32_t score = in_16_bits(fields_number(known, position->turn, position->turn), &losses);
    print(to, "fen ");
    if (losses) {
        position_key room;
        print_span(to, whole_fen_of(*position, options->reading->rules.ep, CASTLING_AS_KEY, &room));
    } else {
        print_fen(to, of, options);
    }
    print(to, "\nmove ");
    print_uci(to, position, known->best);
    print(to, "\nscore ");
    print_signed(to, known->has & IS_SKIPPED ? SKIP_SCORE : score - (score == SKIP_SCORE));
    print(to, "\nply ");
    print_number(to, fields_ply(known, position));
    print(to, "\nresult ");
    print_signed(to, result_sign(known->result, position->turn));
    print(to, "\ne\n");
    return losses | (score == SKIP_SCORE ? LOST_SKIP_SCORE : 0);
}

/* An entry without a score gets one before its `e` line. */
static void append_marked(buffer *to, span entry) {
    bool is_marked = false;
    while (entry.size) {
        span rest = entry;
        span line = text_take_line(&rest);
        span line_end = span_between(span_end(line), rest.data);
        span name = text_take_word(&line);
        if (!is_marked && text_is_any(name, "score e")) {
            buffer_append(to, span_of("score 32002"));
            buffer_append(to, line_end.size ? line_end : span_of("\n"));
            is_marked = true;
        }
        if (!span_is(name, "score"))
            buffer_append(to, span_between(entry.data, rest.data));
        entry = rest;
    }
}

const form_writer PLAIN_WRITER = {.needs = HAS_SCORE | HAS_RESULT | HAS_MOVE,
                                  .append_marked = append_marked,
                                  .rounds_results = true,
                                  .encode = encode};
