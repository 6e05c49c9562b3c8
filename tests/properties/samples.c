#include "properties/properties.h"

board random_position(uint64_t *state) {
    board position = board_start();
    for (size_t plies = random_below(state, 80); plies; plies--) {
        move moves[MOVES_MAX];
        size_t count = legal_moves(&position, moves);
        if (count)
            move_play(&position, moves[random_below(state, count)]);
    }
    return position;
}

span mutate(uint64_t *state, span sample, buffer *room) {
    static const char SPECIAL[] = "/ -_\t\r\n\"\\;,{}[]()KkRrPp0189%\xE2\x80\xC2";
    buffer_assign(room, sample);
    for (size_t edits = random_below(state, 4); edits && room->size; edits--) {
        size_t at = random_below(state, room->size);
        const char *byte = random_below(state, 2) ? &sample.data[random_below(state, sample.size)]
                                                  : &SPECIAL[random_below(state, sizeof SPECIAL)];
        size_t kind = random_below(state, 4);
        if (kind == 0) {
            memmove(room->data + at, room->data + at + 1, --room->size - at);
            continue;
        }
        if (kind == 1 && buffer_extend(room, 1))
            memmove(room->data + at + 1, room->data + at, room->size - at - 1);
        room->data[at] = *byte;
    }
    return buffer_span(room);
}

uint64_t perft(const board *position, int depth) {
    move moves[MOVES_MAX];
    size_t count = legal_moves(position, moves);
    if (depth <= 1)
        return count;
    uint64_t nodes = 0;
    for (size_t i = 0; i < count; i++) {
        board next = *position;
        move_play(&next, moves[i]);
        nodes += perft(&next, depth - 1);
    }
    return nodes;
}
