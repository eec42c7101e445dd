/* The outside programs of a story. Both speak JSON lines, and start in a millisecond.
 *
 *   mock rules plain|chance|hidden [stakes]
 *   mock engine deterministic|random|unstartable [crash|illegal|protocol PERCENT]
 *
 * The rules are those of "bids". Each seat in turn names two digits, and the higher sum wins. Seat
 * 0 also gets the number that the book's line begins with, and under chance `seed % 3 - 1`. With
 * `stakes`, they ask for engines to be compared by their margins, and give the range of those.
 *
 * The engine bids its option `skill`, then a digit from 0 to 4. So its strength is known, and each
 * move shows who made it. In other games it picks any legal move. A deterministic one goes by what
 * it sees, and a random one by its seed too. It forfeits in about PERCENT of its games.
 *
 * While the file `shared/brake` exists, or the one that BRAKE names, each game waits a microsecond for
 * each of its bytes. That lets a test stop a run midway. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SKILLS = 6, SPREAD = 5 };

static char line[1 << 16];

static int is(const char *one, const char *other) { return strcmp(one, other) == 0; }

/* The text that follows a key in the line, or NULL. */
static const char *value_of(const char *key) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(line, quoted);
    return found ? found + strlen(quoted) : NULL;
}

static int has_type(const char *type) {
    const char *value = value_of("type") + 1;
    return strncmp(value, type, strlen(type)) == 0;
}

static uint64_t mix(uint64_t state, uint64_t more) {
    state = (state ^ more) * 0x9e3779b97f4a7c15 + 1;
    state = (state ^ state >> 32) * 0x9e3779b97f4a7c15;
    return state ^ state >> 29;
}

/* Mixes in the text up to the first `end`. */
static uint64_t mix_text(uint64_t state, const char *text, char end) {
    while (*text && *text != end) state = mix(state, *text++);
    return state;
}

static void brake(void) {
    const char *path = getenv("BRAKE");
    struct stat file;
    if (stat(path ? path : "shared/brake", &file) == 0) usleep(file.st_size);
}

static void ask(int seat, unsigned deal) {
    printf("{\"turn\":[{\"seat\":%d,\"view\":{\"deal\":%u},\"legal_moves\":[", seat, deal);
    for (int bid = 0; bid < SKILLS * SPREAD; bid++)
        printf("%s\"%d%d\"", bid ? "," : "", bid / SPREAD, bid % SPREAD);
    puts("]}]}");
}

static void rules(const char *variant, int has_stakes) {
    int margin = 0, seat = 0;
    unsigned deal = 0;
    while (fgets(line, sizeof line, stdin) && !has_type("quit")) {
        if (has_type("hello")) {
            const char *hidden = is(variant, "hidden") ? "true" : "false";
            const char *stakes = has_stakes ? ",\"measure\":\"margin\",\"points_range\":[-12,12]" : "";
            printf("{\"name\":\"bids\",\"hidden\":%s,\"margin_unit\":\"pips\"%s}\n", hidden, stakes);
        } else if (has_type("new_game")) {
            brake();
            const char *start = value_of("start");
            int luck = is(variant, "plain") ? 0 : (int)(strtoull(value_of("seed"), 0, 10) % 3) - 1;
            int has_start = *start == '"';
            margin = luck + (has_start ? atoi(start + 1) : 0);
            deal = mix_text(mix(0, luck), has_start ? start + 1 : "", '"');
            seat = 0;
            ask(seat, deal);
        } else {
            int bid = atoi(value_of("move") + 1);
            int worth = bid / 10 + bid % 10;
            margin += seat == 0 ? worth : -worth;
            if (++seat < 2) {
                ask(seat, deal);
            } else {
                double score = margin > 0 ? 1 : margin < 0 ? 0 : 0.5;
                printf("{\"over\":{\"score\":%g,\"margin\":%d}}\n", score, margin);
            }
        }
        fflush(stdout);
    }
}

static void play_any_move(uint64_t dice) {
    const char *moves = value_of("legal_moves");
    int count = 1;
    for (const char *at = moves; *at != ']'; at++) count += *at == ',';
    const char *move = moves + 1;
    for (int skipped = dice % count; skipped > 0; skipped--) move = strchr(move, ',') + 1;
    printf("{\"move\":%.*s}\n", (int)strcspn(move, ",]"), move);
}

static void forfeit(const char *fault) {
    if (is(fault, "crash")) exit(1);
    puts(is(fault, "illegal") ? "{\"move\":\"a1\"}" : "{\"error\":\"no idea\"}");
}

static void engine(int is_random, const char *fault, unsigned percent) {
    int skill = getenv("SKILL") ? atoi(getenv("SKILL")) : 0, moves = 0;
    uint64_t dice = 0;
    while (fgets(line, sizeof line, stdin) && !has_type("quit")) {
        if (has_type("move")) {
            const char *deal = value_of("deal");
            dice = mix(mix(dice, skill), atoi(value_of("seat")));
            dice = deal ? mix_text(dice, deal, '}') : mix_text(dice, value_of("legal_moves"), ']');
            if (moves++ == 0 && mix(dice, 1) % 100 < percent) forfeit(fault);
            else if (deal) printf("{\"move\":\"%d%d\"}\n", skill, (int)(dice % SPREAD));
            else play_any_move(dice);
        } else {
            if (has_type("options") && value_of("skill")) skill = atof(value_of("skill")) + 0.5;
            if (has_type("new_game")) {
                brake();
                dice = is_random ? strtoull(value_of("seed"), 0, 10) : 0;
                moves = 0;
            }
            puts("{}");
        }
        fflush(stdout);
    }
}

int main(int count, char **arguments) {
    if (count < 3 || is(arguments[2], "unstartable")) return 2;
    if (is(arguments[1], "rules")) rules(arguments[2], count > 3);
    else if (count == 5) engine(is(arguments[2], "random"), arguments[3], atoi(arguments[4]));
    else engine(is(arguments[2], "random"), "", 0);
    return 0;
}
