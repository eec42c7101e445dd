/* Reads a PBN deal from each line of standard input and solves its table with DDS on one thread.
 * Prints a line for each: the tricks by strain (S H D C NT) and declarer (N E S W), and then the
 * CPU seconds that the table took. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <dds/dll.h>

int main(void) {
    /* Memory stays at the library's default, which gives a thread its largest table. */
    SetMaxThreads(1);
    struct ddTableDealPBN deal;
    while (fgets(deal.cards, sizeof deal.cards, stdin)) {
        deal.cards[strcspn(deal.cards, "\n")] = '\0';
        struct ddTableResults table;
        clock_t start = clock();
        int status = CalcDDtablePBN(deal, &table);
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (status != RETURN_NO_FAULT) {
            fprintf(stderr, "DDS gave error %d for %s\n", status, deal.cards);
            return 1;
        }
        for (int strain = 0; strain < DDS_STRAINS; strain++) {
            for (int declarer = 0; declarer < DDS_HANDS; declarer++) {
                printf("%d ", table.resTable[strain][declarer]);
            }
        }
        printf("%f\n", seconds);
        fflush(stdout);
    }
    return 0;
}
