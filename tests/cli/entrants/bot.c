#include <stdio.h>
#include <string.h>

int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        char *moves = strstr(line, "\"legal_moves\"");
        if (moves) *strstr(moves, "\"]") = 0;
        printf(moves ? "{\"move\":\"%s\"}\n" : "{}\n", moves ? strrchr(moves, '"') + 1 : "");
        fflush(stdout);
    }
}
