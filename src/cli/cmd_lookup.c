#include "cli/messages.h"
#include "cli/report.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#define QUERY_MAX 65536
#define BAR_WIDTH 20

typedef struct {
    invocation *call;
    fendex_index *index;
    const char *origin;
    uint64_t number; /* of the query, or of its line */
    uint64_t answered;
    uint64_t moves_shown;
} lookup;

static void draw_board(printer *to, const char *key) {
    char squares[64];
    key_squares(key, squares);
    for (int row = 0; row < 8; row++) {
        char line[] = "  8  . . . . . . . .\n";
        line[2] = (char)('8' - row);
        for (int file = 0; file < 8; file++)
            line[5 + 2 * file] = squares[8 * row + file];
        print(to, line);
    }
    print(to, key_has_white_to_move(key) ? "     a b c d e f g h   White to move\n\n"
                                         : "     a b c d e f g h   Black to move\n\n");
}

static void print_bar(printer *to, const fendex_move *move) {
    static const char *const SHADES[] = {"░", "▒", "█"};
    const uint64_t ends[] = {move->white, move->white + move->draws,
                             move->white + move->draws + move->black};
    uint64_t drawn = 0;
    print(to, ends[2] ? "  " : "");
    for (size_t part = 0; ends[2] && part < 3; part++)
        for (; drawn < (ends[part] * BAR_WIDTH + ends[2] / 2) / ends[2]; drawn++)
            print(to, SHADES[part]);
}

static bool text_move(void *context, const fendex_move *move) {
    lookup *l = context;
    printer *to = &l->call->out;
    if (!l->moves_shown++)
        print(to, "  move         games   ░ White   ▒ draws   █ Black\n");
    print_format(to, "  %-8s", move->san);
    const uint64_t counts[] = {move->games, move->white, move->draws, move->black};
    for (size_t i = 0; i < 4; i++)
        print_count(to, counts[i], 10);
    print_bar(to, move);
    print(to, "\n");
    return true;
}

static bool json_move(void *context, const fendex_move *move) {
    lookup *l = context;
    print_format(&l->call->out,
                 "%s{\"uci\":\"%s\",\"san\":\"%s\",\"games\":%" PRIu64 ",\"white\":%" PRIu64
                 ",\"draws\":%" PRIu64 ",\"black\":%" PRIu64 "}",
                 l->moves_shown++ ? "," : "", move->uci, move->san, move->games, move->white,
                 move->draws, move->black);
    return true;
}

static void show_text(lookup *l, const fendex_position *position) {
    printer *to = &l->call->out;
    print(to, l->answered++ ? "\n" : "");
    if (!position->count) {
        print_format(to, "%s   (not in the index)\n", position->key);
        return;
    }
    report_heading(to, position);
    print(to, "\n");
    draw_board(to, position->key);
    fendex_index_moves(l->index, position, text_move, l);
    print(to, l->moves_shown ? "\n" : "");
    report_text(to, l->index, position);
}

static void show_json(lookup *l, const fendex_position *position) {
    printer *to = &l->call->out;
    print(to, position->count ? ",\"found\":true," : ",\"found\":false,");
    report_json_members(to, l->index, position);
    print(to, ",\"moves\":[");
    fendex_index_moves(l->index, position, json_move, l);
    print(to, "]");
}

static void show_rejection(void *context, const fendex_problem *problem) {
    const lookup *l = context;
    fendex_problem located = *problem;
    located.source = l->origin;
    located.line = l->number;
    printer *to = begin_message();
    print_problem(to, &located);
    print(to, "\n");
    print_flush(to);
    if (l->call->format == FORMAT_JSON) {
        print_format(&l->call->out, ",\"found\":false,\"code\":\"%s\",\"error\":", problem->code);
        print_json_string(&l->call->out, text_of(problem->message));
    }
}

static void answer(lookup *l, fendex_text query, bool is_too_long) {
    bool is_json = l->call->format == FORMAT_JSON;
    if (is_json) {
        print(&l->call->out, "{\"query\":");
        print_json_string(&l->call->out, query);
    }
    const fendex_position *position = NULL;
    fendex_status status = FENDEX_UNREADABLE;
    if (is_too_long)
        show_rejection(l, &(fendex_problem){.column = 1,
                                            .is_error = true,
                                            .code = "too-long",
                                            .message = "the query is longer than 64 KiB"});
    else
        status = fendex_index_lookup(l->index, query.data, query.size, &position);
    l->call->has_findings |=
        status == FENDEX_NOT_FOUND || (status == FENDEX_UNREADABLE && !l->call->skip_bad);
    l->moves_shown = 0;
    if (position)
        (is_json ? show_json : show_text)(l, position);
    print(&l->call->out, is_json ? "}\n" : "");
}

static bool holds_query(const char *line) {
    line += strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    line += strspn(line, " \t");
    return *line && *line != '#' && strncmp(line, "//", 2) != 0;
}

/* Whoever waits for an answer before asking again must get it. */
static void flush_if_idle(invocation *call) {
    if (call->out.output &&
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0) {
        print_flush(&call->out);
        fendex_output_flush(call->out.output);
    }
}

static void answer_lines(lookup *l) {
    static char line[QUERY_MAX + 1];
    l->origin = "-";
    for (int next = 0, previous; next != EOF && fendex_job_status(l->call->job) == FENDEX_OK;) {
        size_t size = 0;
        for (previous = next; (next = getchar_unlocked()) != EOF && next != '\n' && next != '\r';
             size++)
            line[size < QUERY_MAX ? size : QUERY_MAX] = (char)next;
        line[size < QUERY_MAX ? size : QUERY_MAX] = '\0';
        l->number += !(previous == '\r' && next == '\n' && !size);
        if (holds_query(line) || size > strlen(line))
            answer(l, (fendex_text){line, size > QUERY_MAX ? 64 : size}, size > QUERY_MAX);
        flush_if_idle(l->call);
    }
}

static void run(invocation *call) {
    lookup l = {.call = call, .origin = "query"};
    if (!open_report(call) || !(l.index = fendex_index_open(call->job, call->operands[0])))
        return;
    fendex_job_on_problem(call->job, show_rejection, &l);
    if (call->operand_count == 1 ||
        (call->operand_count == 2 && strcmp(call->operands[1], "-") == 0))
        answer_lines(&l);
    else
        while (++l.number < call->operand_count)
            answer(&l, text_of(call->operands[l.number]), false);
    fendex_job_on_problem(call->job, NULL, NULL);
    fendex_index_close(l.index);
}

const command LOOKUP_COMMAND = {
    .name = "lookup",
    .purpose = "show a position's board, moves, spellings and places",
    .usage =
        "DB [QUERY...]\n\nA query is a FEN in any spelling, or moves from the start such as \"1. "
        "e4 e5\"; put it\n"
        "in quotes. With no query, each line of standard input is one. --format is text or json.\n",
    .options = " output format ",
    .last_format = FORMAT_JSON,
    .takes_queries = true,
    .run = run,
};
