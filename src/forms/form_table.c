/* Every form. A source is offered to the readers in this order, until one is sure. */
#include "forms/arrow.h"
#include "forms/writing.h"

#include <fnmatch.h>
#include <stdio.h>

static const form FORMS[] = {
    {"json", NULL, &JSON_LINES_READER},
    {"json", NULL, &JSON_DOCUMENT_READER},
    {"jsonl", "jsonl", &JSON_LINES_READER, &JSON_LINES_WRITER, .is_alias = true},
    {"plain", "plain", &PLAIN_READER, &PLAIN_WRITER},
    {"pgn", "pgn", &PGN_READER, &PGN_WRITER},
    {"csv", "csv", &CSV_READER, &CSV_WRITER},
    {"lines", NULL, &LINES_READER},
    {"fen", "fen", &LINES_READER, &FEN_WRITER, .is_alias = true},
    {"epd", "epd", &LINES_READER, &EPD_WRITER, .is_alias = true},
    {"texel", NULL, &LINES_READER, &TEXEL_WRITER, .is_alias = true},
    {"pipe", NULL, &LINES_READER, &PIPE_WRITER, .is_alias = true},
    {"text", NULL, &TEXT_READER},
    {"binpack", "binpack", &BINPACK_READER, &BINPACK_WRITER},
    {"sfbin", NULL, &SFBIN_READER, &SFBIN_WRITER},
    {"marlin", NULL, &MARLIN_READER, &MARLIN_WRITER},
    {"viri", "vf", &VIRI_READER, &VIRI_WRITER},
    {"bullet", "bf", &BULLET_READER, &BULLET_WRITER},
    {"polyglot", NULL, NULL, &POLYGLOT_WRITER},
};

const form *form_at(size_t number) {
    return number < COUNT_OF(FORMS) ? &FORMS[number] : NULL;
}

const form *form_for_writing(const char *name) {
    for (const form *each = FORMS; each < FORMS + COUNT_OF(FORMS); each++)
        if (each->writer && strcmp(each->name, name) == 0)
            return each;
    return strcmp(PACKED_ROWS.name, name) == 0            ? &PACKED_ROWS
           : strcmp(PACKED_ROWS_WITH_PLY.name, name) == 0 ? &PACKED_ROWS_WITH_PLY
                                                          : NULL;
}

const form *form_of_path(const char *path) {
    for (const form *each = FORMS; path && each < FORMS + COUNT_OF(FORMS); each++) {
        char pattern[32];
        snprintf(pattern, sizeof pattern, "*.%s?(.gz|.zst)",
                 each->extension ? each->extension : "");
        if (each->extension && fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return each;
    }
    return NULL;
}

const form *form_like(const layout *shape) {
    const form_reader *own = form_of_bytes(shape);
    const form_writer *like = own->writer_like ? own->writer_like(shape) : own->rewriter;
    for (const form *each = FORMS; each < FORMS + COUNT_OF(FORMS); each++)
        if (each->writer && (like ? each->writer == like : each->reader == own))
            return each;
    return NULL;
}

static bool is_incomplete(const form_writer *writer, const record *of) {
    unsigned has = writer->needs ? record_fields(of)->has : 0;
    if (has & (HAS_MATE | (writer->append_marked ? IS_SKIPPED : 0U)))
        has |= HAS_SCORE;
    return writer->needs & ~has;
}

write_outcome form_check(const form_writer *writer, const record *of) {
    if (!writer->needs || is_incomplete(writer, of))
        return writer->needs ? LEFT_INCOMPLETE : WRITTEN;
    const board *position = record_board(of);
    if ((writer->traits & FORM_IS_BINARY) && !fits_binary_forms(position))
        return LEFT_FOR_BOARD;
    /* The forms with the skip mark are Stockfish's. */
    return writer->append_marked && position->castling
               ? drop_chess960((board[]){*position}, record_fields(of)->best) & LEFT_FOR_CASTLING
               : WRITTEN;
}

write_outcome form_encode(const form_writer *writer, printer *to, const record *of,
                          const write_options *options) {
    bool rounds = writer->rounds_results || (writer->traits & FORM_IS_BINARY && writer->needs);
    if (is_incomplete(writer, of))
        return LEFT_INCOMPLETE;
    size_t start = to->text.size;
    to->has_replaced = false;
    write_outcome outcome = writer->encode(to, of, options);
    if (to->text.size - start > RECORD_MAX) {
        to->text.size = start;
        return LEFT_FOR_LENGTH;
    }
    outcome |= to->has_replaced ? LOST_CHARACTER : 0;
    bool has_fraction = rounds && of->cache->has_fields && (of->cache->known.has & HAS_FRACTION);
    return outcome | (has_fraction && !is_left_out(outcome) ? LOST_FRACTION : 0);
}
