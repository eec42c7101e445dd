/* Solves a line of standard input at a time with DDS on one thread, and prints a line for each,
 * which ends with the CPU seconds that it took.
 *
 * A PBN deal gives its table: the tricks by strain (S H D C NT) and declarer (N E S W).
 *
 * A position is the strain, the leader, the suits and then the ranks of up to three cards in the
 * trick, and the cards still held. It gives the suit, rank, lower equals and tricks of each card. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <dds/dll.h>

static int print_table(const char *line, clock_t *spent) {
    struct ddTableDealPBN deal;
    struct ddTableResults table;
    sscanf(line, "%79[^\n]", deal.cards);
    *spent = clock();
    int status = CalcDDtablePBN(deal, &table);
    *spent = clock() - *spent;
    for (int strain = 0; strain < DDS_STRAINS; strain++) {
        for (int declarer = 0; declarer < DDS_HANDS; declarer++) {
            printf("%d ", table.resTable[strain][declarer]);
        }
    }
    return status;
}

static int print_cards(const char *line, clock_t *spent) {
    struct dealPBN deal;
    struct futureTricks cards = {0};
    int *suits = deal.currentTrickSuit, *ranks = deal.currentTrickRank;
    sscanf(line, "%d %d %d %d %d %d %d %d %79[^\n]", &deal.trump, &deal.first, suits, suits + 1,
           suits + 2, ranks, ranks + 1, ranks + 2, deal.remainCards);
    *spent = clock();
    /* Every card's tricks. DDS keeps its table where it finds the deal like the last. */
    int status = SolveBoardPBN(deal, -1, 3, 1, &cards, 0);
    *spent = clock() - *spent;
    for (int at = 0; at < cards.cards; at++) {
        printf("%d %d %d %d ", cards.suit[at], cards.rank[at], cards.equals[at], cards.score[at]);
    }
    return status;
}

int main(void) {
    /* Memory stays at the library's default, which gives a thread its largest table. */
    SetMaxThreads(1);
    char line[200];
    while (fgets(line, sizeof line, stdin)) {
        clock_t spent;
        int status = isdigit(line[0]) ? print_cards(line, &spent) : print_table(line, &spent);
        if (status != RETURN_NO_FAULT) {
            fprintf(stderr, "DDS gave error %d for %s", status, line);
            return 1;
        }
        printf("%f\n", (double)spent / CLOCKS_PER_SEC);
        fflush(stdout);
    }
    return 0;
}
