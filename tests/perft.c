/* Holds the move generator to a perft suite: perft FILE MOST-NODES. Lines read "FEN; D1 20; D2
 * 400". */
#include "base/text.h"
#include "chess/key.h"
#include "properties/properties.h"

int main(int count, char **words) {
    FILE *suite = count == 3 ? fopen(words[1], "r") : NULL;
    if (!suite) {
        fputs("usage: perft FILE MOST-NODES\n", stderr);
        return 2;
    }
    uint64_t most = strtoull(words[2], NULL, 10);
    size_t passed = 0;
    size_t missed = 0;
    char line[1024];
    for (board position; fgets(line, sizeof line, suite);) {
        for (char *at = line; key_board(span_of(line), &position) && (at = strchr(at, 'D'));) {
            int depth = (int)strtol(at + 1, &at, 10);
            uint64_t nodes = strtoull(at, &at, 10);
            if (nodes > most)
                break;
            bool agrees = perft(&position, depth) == nodes;
            passed += agrees;
            missed += !agrees;
            if (!agrees)
                printf("depth %d differs: %s", depth, line);
        }
    }
    fclose(suite);
    printf("%zu passed, %zu failed\n", passed, missed);
    return missed || !passed;
}
