#include "chess/fen.h"
#include "report/html.h"

#define SQUARE_SIZE 45

static void name_pieces(printer *to, const board *position, int side) {
    static const char *const KINDS[] = {"pawn", "knight", "bishop", "rook", "queen", "king"};
    print_format(to, " %s:", side_name(side));
    const char *comma = "";
    for (int kind = KING; kind >= PAWN; kind--) {
        for (bitboard left = pieces(position, side, kind); left; comma = ",") {
            int square = take_square(&left);
            print_format(to, "%s %s %c%d", comma, KINDS[kind], 'a' + file_of(square),
                         1 + rank_of(square));
        }
    }
    print(to, ".");
}

void html_board(printer *to, span fen_text, bitboard marked) {
    fen parsed;
    problem found;
    if (!fen_parse(fen_text, true, &parsed, &found))
        return;
    const board *position = &parsed.position;
    print(to, "<figure><svg class=\"board\" viewBox=\"0 0 360 360\" role=\"img\" "
              "aria-label=\"Chess board.");
    name_pieces(to, position, WHITE);
    name_pieces(to, position, BLACK);
    print(to, "\"><use href=\"#squares\"/>");
    for (int square = 0; square < 64; square++) {
        int x = file_of(square) * SQUARE_SIZE;
        int y = (7 - rank_of(square)) * SQUARE_SIZE;
        char letter = position->letters[square];
        if (marked & bit(square))
            print_format(to, "<use href=\"#mark\" x=\"%d\" y=\"%d\"/>", x, y);
        if (letter)
            print_format(to, "<use href=\"#%c\" class=\"%c\" x=\"%d\" y=\"%d\"/>", to_lower(letter),
                         "wb"[side_of(letter)], x, y);
    }
    print(to, "</svg>");
    if (parsed.fields[FIELD_TURN].size)
        print_format(to, "<figcaption>%s to move</figcaption>", side_name(position->turn));
    print(to, "</figure>\n");
}
