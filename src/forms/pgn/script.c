/* From a game's text to its script (record/move_tree.h), with all its side lines, comments and
 * NAGs. */
#include "base/letters.h"
#include "chess/attacks.h"
#include "forms/pgn/game.h"
#include "forms/writing.h"

typedef struct {
    buffer *to;
    buffer note;
    buffer lines; /* those that the current side line lies in */
    line_of_play line;
    movetext text;
} scripting;

/* On one line, and without a brace that could end it. */
static void add_comment(scripting *s, span text) {
    buffer_assign(&s->note, span_of("{"));
    append_as_utf8(&s->note, text);
    size_t size = 1;
    for (size_t i = 1; i < s->note.size && !s->note.failed; i++) {
        char c = s->note.data[i];
        c = (char)(c == '{' ? '(' : c == '}' ? ')' : (unsigned char)c < ' ' ? ' ' : c);
        if (c != ' ' || !is_one_of(s->note.data[size - 1], " {"))
            s->note.data[size++] = c;
    }
    span note = span_trim(span_head(buffer_span(&s->note), size));
    if (note.size > 1 && !span_starts(note, "{" TRANSPOSES))
        script_add_note(s->to, note);
}

/* A sign without a NAG becomes a comment. */
static void add_sign(scripting *s, span sign) {
    static const char *const NAGS[][2] = {
        {"!", "$1"},        {"?", "$2"},           {"!! ‼", "$3"},        {"?? ⁇", "$4"},
        {"!? ⁉", "$5"},     {"?! ⁈", "$6"},        {"□", "$7"},           {"=", "$10"},
        {"∞ ~", "$13"},     {"+= +/= ⩲ ²", "$14"}, {"=+ =/+ ⩱ ³", "$15"}, {"+/- ±", "$16"},
        {"-/+ ∓ µ", "$17"}, {"+- +−", "$18"},      {"-+ −+", "$19"},      {"N TN", "$146"}};
    const char *nag = NULL;
    for (size_t i = 0; i < COUNT_OF(NAGS); i++)
        nag = text_is_any(sign, NAGS[i][0]) ? NAGS[i][1] : nag;
    if (nag)
        script_add_note(s->to, span_of(nag));
    else if (!text_is_any(sign, "e.p. e.p ep"))
        add_comment(s, sign);
}

/* As in `$5`, or `!?+-`. */
static void add_signs(scripting *s, span signs) {
    size_t size = span_starts(signs, "$") ? 1 + text_leading_digits(span_from(signs, 1)) : 0;
    if (size)
        script_add_note(s->to, span_head(signs, size));
    signs = span_from(signs, size);
    for (size = 0; size < signs.size && is_one_of(signs.data[size], "!?");)
        size++;
    add_sign(s, span_head(signs, size));
    add_sign(s, span_ends(signs, ".") ? span_of("") : span_from(signs, size));
}

/* False for a word that cannot be read. */
static bool take_word(scripting *s, span word) {
    move played = NULL_MOVE;
    s->text.is_annotated = false;
    word_kind kind = movetext_take(&s->text, &s->line.now, word, &played, &(problem){0});
    if (kind == WORD_MOVE) {
        BUFFER_PUSH(s->to, &played);
        s->line = (line_of_play){s->line.now, s->line.now, s->line.ply + 1, .has_move = true};
        move_play(&s->line.now, played);
        word = span_from(word, without_signs(word).size);
        while (word.size && is_one_of(*word.data, "+#") &&
               checkers(&s->line.now, s->line.now.turn) && !text_is_any(word, "+- += +/- +/="))
            word = span_from(word, 1);
    }
    if (s->text.is_annotated && kind != WORD_BAD)
        add_signs(s, word);
    return kind != WORD_BAD;
}

/* The rest of a side line, from a word that cannot be read, is kept as a comment. */
static void take_unread(scripting *s, pgn_lexer *lexer, span word) {
    size_t depth = lexer->depth;
    for (pgn_lexer ahead = *lexer; pgn_next(&ahead).kind != PGN_END && ahead.depth >= depth;)
        *lexer = ahead;
    add_comment(s, span_between(word.data, lexer->at));
    s->text = (movetext){.letters = s->text.letters};
}

static void take_token(scripting *s, pgn_lexer *lexer, pgn_token token) {
    if (token.kind == PGN_COMMENT && !span_starts(token.text, "%")) {
        bool has_braces = span_starts(token.text, "{");
        token.text.size -= has_braces && span_ends(token.text, "}");
        add_comment(s, span_from(token.text, has_braces || span_starts(token.text, ";")));
    } else if (token.kind == PGN_WORD && !take_word(s, token.text) && lexer->depth) {
        take_unread(s, lexer, token.text);
    } else if (token.kind == PGN_OPEN) {
        BUFFER_PUSH(s->to, &(move){SIDE_LINE_OPENS});
        BUFFER_PUSH(&s->lines, &s->line);
        s->line = (line_of_play){s->line.has_move ? s->line.before : s->line.now};
    } else if (token.kind == PGN_CLOSE && s->lines.size) {
        BUFFER_PUSH(s->to, &(move){SIDE_LINE_CLOSES});
        s->lines.size -= sizeof s->line;
        memcpy(&s->line, s->lines.data + s->lines.size, sizeof s->line);
    }
}

void game_append_script(const record *of, buffer *to) {
    const whole_game *whole = of->game.whole;
    const reader *in = reader_of(of);
    if (!whole->annotation) {
        buffer_append(to, script_of_steps(whole));
        return;
    }
    scripting s = {to, .line = {*whole->start}, .text = {.letters = in->options->letters}};
    pgn_lexer lexer = in->game->words;
    for (pgn_token token; (token = pgn_next(&lexer)).kind != PGN_END;) {
        /* What follows the main line's last move is a forfeit, or lies past --max-ply. */
        span word = token.text;
        if (token.kind == PGN_WORD && !lexer.depth && s.line.ply == whole->plies &&
            moves_take_word(&word).size)
            break;
        take_token(&s, &lexer, token);
    }
    to->failed |= s.note.failed || s.lines.failed;
    BUFFERS_FREE(&s.note, &s.lines);
}
