/* The outside programs of a story. They start in a millisecond.
 *
 *   mock rules plain|chance|hidden [stakes]
 *   mock table plain|chance|hidden KEYS
 *   mock referee opposed|own|shared SEED START PLAYER...
 *   mock engine|clumsy|client deterministic|random|unstartable [crash|illegal|protocol PERCENT] [skill=SKILL]
 *   mock dialect uci|usi|ucci
 *
 * The rules are those of "bids". Each seat in turn names two digits, and the higher sum wins. Seat
 * 0 also gets the number that the book's line begins with, and under chance `seed % 3 - 1`. With
 * `stakes`, they ask for engines to be compared by their margins, and give the range of those.
 *
 * A table has the seats and the payoffs that KEYS give, which go into its answer to `hello`. A seat's
 * points are what its bid is worth, or the sum of all, or under opposed payoffs its lead over the
 * others together. The referee plays that game with chance. It talks to each player as joust would,
 * and gives their bids as its reason.
 *
 * The engine bids its option `skill`, then a digit from 0 to 4. So its strength is known, and each
 * move shows who made it. In other games it picks any legal move. A deterministic one goes by what
 * it sees, and a random one by its seed too. It forfeits in about PERCENT of its games.
 *
 * A clumsy engine makes an illegal move before each bid that ends in 1, and reports a node for each
 * bid, legal or not. A client does too, and also puts off each bid that ends in 0 with `retry`. A
 * clumsy one is for contests, and has `retry` as its fault of protocol.
 *
 * A dialect's engine bids as a deterministic one does. USI writes a bid's digits in reverse, and UCCI
 * writes letters for them.
 *
 * While the file `common/brake` exists, or the one that BRAKE names, each game waits a microsecond for
 * each of its bytes. That lets a test stop a run midway. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SKILLS = 6, SPREAD = 5, MOST_SEATS = 16 };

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
    if (stat(path ? path : "common/brake", &file) == 0) usleep(file.st_size);
}

static void ask(int seat, unsigned deal) {
    printf("{\"turn\":[{\"seat\":%d,\"view\":{\"deal\":%u},\"legal_moves\":[", seat, deal);
    for (int bid = 0; bid < SKILLS * SPREAD; bid++)
        printf("%s\"%d%d\"", bid ? "," : "", bid / SPREAD, bid % SPREAD);
    printf("],\"spellings\":{\"usi\":[");
    for (int bid = 0; bid < SKILLS * SPREAD; bid++)
        printf("%s\"%d%d\"", bid ? "," : "", bid % SPREAD, bid / SPREAD);
    printf("],\"ucci\":[");
    for (int bid = 0; bid < SKILLS * SPREAD; bid++)
        printf("%s\"%c%c\"", bid ? "," : "", 'a' + bid / SPREAD, 'a' + bid % SPREAD);
    printf("]}}],\"position\":\"fen %u\"}\n", deal);
}

static void print_points(const int *worths, int seats, const char *payoffs) {
    int sum = 0;
    for (int seat = 0; seat < seats; seat++) sum += worths[seat];
    for (int seat = 0; seat < seats; seat++) {
        int opposed = seats * worths[seat] - sum;
        int points = strstr(payoffs, "shared") ? sum : strstr(payoffs, "own") ? worths[seat] : opposed;
        printf("%s%d", seat ? "," : "\"points\":[", points);
    }
    printf("]");
}

/* `keys` is NULL for two sides with a score and a margin. */
static void rules(const char *variant, int has_stakes, const char *keys) {
    int seats = keys ? atoi(strchr(keys, ':') + 1) : 2, seat = 0, worths[MOST_SEATS] = {0};
    unsigned deal = 0;
    while (fgets(line, sizeof line, stdin) && !has_type("quit")) {
        if (has_type("hello")) {
            const char *hidden = is(variant, "hidden") ? "true" : "false";
            const char *stakes = has_stakes ? ",\"measure\":\"margin\",\"points_range\":[-12,12]" : "";
            printf("{\"name\":\"bids\",\"hidden\":%s,\"margin_unit\":\"pips\"%s", hidden, stakes);
            printf("%s%s}\n", keys ? "," : "", keys ? keys : "");
        } else if (has_type("new_game")) {
            brake();
            const char *start = value_of("start");
            int luck = is(variant, "plain") ? 0 : (int)(strtoull(value_of("seed"), 0, 10) % 3) - 1;
            int has_start = *start == '"';
            memset(worths, 0, sizeof worths);
            worths[0] = luck + (has_start ? atoi(start + 1) : 0);
            deal = mix_text(mix(0, luck), has_start ? start + 1 : "", '"');
            seat = 0;
            ask(seat, deal);
        } else {
            int bid = atoi(value_of("move") + 1);
            worths[seat] += bid / 10 + bid % 10;
            if (++seat < seats) {
                ask(seat, deal);
            } else if (keys) {
                printf("{\"over\":{");
                print_points(worths, seats, keys);
                puts("}}");
            } else {
                int margin = worths[0] - worths[1];
                double score = margin > 0 ? 1 : margin < 0 ? 0 : 0.5;
                printf("{\"over\":{\"score\":%g,\"margin\":%d}}\n", score, margin);
            }
        }
        fflush(stdout);
    }
}

/* The bid of the player with this command line, or -1 if it fails. */
static int bid_of(const char *player, int seat, uint64_t seed, unsigned deal) {
    char command[4096];
    snprintf(command, sizeof command,
             "%s <<'END'\n{\"type\":\"new_game\",\"seed\":%u}\n"
             "{\"type\":\"move\",\"seat\":%d,\"deal\":%u}\nEND\n",
             player, (unsigned)mix(seed, seat), seat, deal);
    FILE *answers = popen(command, "r");
    int bid = -1;
    while (fgets(line, sizeof line, answers)) sscanf(line, "{\"move\":\"%d", &bid);
    pclose(answers);
    return bid;
}

static void referee(const char *payoffs, uint64_t seed, const char *start, int seats, char **players) {
    int luck = (int)(seed % 3) - 1, bids[MOST_SEATS], worths[MOST_SEATS] = {luck + atoi(start)};
    brake();
    setenv("BRAKE", "", 1);
    for (int seat = 0; seat < seats; seat++) {
        bids[seat] = bid_of(players[seat], seat, seed, mix_text(mix(0, luck), start, '"'));
        worths[seat] += bids[seat] < 0 ? 0 : bids[seat] / 10 + bids[seat] % 10;
    }
    printf("{");
    print_points(worths, seats, payoffs);
    for (int seat = 0; seat < seats; seat++) printf("%s%d", seat ? "," : ",\"errors\":[", bids[seat] < 0);
    printf("],\"reason\":\"bids");
    for (int seat = 0; seat < seats; seat++) printf(" %02d", bids[seat]);
    puts("\"}");
}

static void play_any_move(uint64_t dice) {
    const char *moves = value_of("legal_moves");
    int count = 1;
    for (const char *at = moves; *at != ']'; at++) count += *at == ',';
    const char *move = moves + 1;
    for (int skipped = dice % count; skipped > 0; skipped--) move = strchr(move, ',') + 1;
    printf("{\"move\":%.*s}\n", (int)strcspn(move, ",]"), move);
}

static void forfeit(const char *kind, const char *fault) {
    if (is(fault, "crash")) exit(1);
    if (is(fault, "illegal")) puts("{\"move\":\"a1\"}");
    else puts(is(kind, "clumsy") ? "{\"retry\":0}" : "{\"error\":\"no idea\"}");
}

static void bid(const char *kind, int skill, int digit, int is_asked_again) {
    if (is(kind, "engine")) printf("{\"move\":\"%d%d\"}\n", skill, digit);
    else if (digit == 0 && !is_asked_again && is(kind, "client")) puts("{\"retry\":0}");
    else if (digit == 1 && !value_of("rejected")) puts("{\"move\":\"99\",\"nodes\":1}");
    else printf("{\"move\":\"%d%d\",\"nodes\":1}\n", skill, digit);
}

static void engine(const char *kind, int is_random, const char *fault, unsigned percent) {
    int skill = getenv("SKILL") ? atof(getenv("SKILL")) + 0.5 : 0, moves = 0;
    uint64_t dice = 0;
    while (fgets(line, sizeof line, stdin) && !has_type("quit")) {
        if (has_type("move")) {
            const char *deal = value_of("deal");
            /* A seat bids only once. */
            int is_asked_again = deal && moves > 0;
            if (!is_asked_again) {
                dice = mix(mix(dice, skill), atoi(value_of("seat")));
                dice = deal ? mix_text(dice, deal, '}') : mix_text(dice, value_of("legal_moves"), ']');
                moves++;
            }
            if (moves == 1 && mix(dice, 1) % 100 < percent) forfeit(kind, fault);
            else if (deal) bid(kind, skill, dice % SPREAD, is_asked_again);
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

static void dialect(const char *protocol) {
    int skill = getenv("SKILL") ? atoi(getenv("SKILL")) : 0, is_ucci = is(protocol, "ucci");
    uint64_t dice = 0;
    while (fgets(line, sizeof line, stdin) && !is(line, "quit\n")) {
        const char *moves = strstr(line, " moves ");
        const char *command = strtok(line, " \n");
        if (is(command, protocol)) {
            printf("option %sskill type spin default 0 min 0 max 5\n", is_ucci ? "" : "name ");
            printf("%sok\n", protocol);
        } else if (is(command, "isready")) {
            puts("readyok");
        } else if (is(command, "setoption")) {
            skill = atoi(strrchr(strtok(NULL, "\n"), ' '));
        } else if (is(command, "position")) {
            brake();
            if (moves && (moves[strlen(" moves ")] >= 'a') != is_ucci) exit(1);
            strtok(NULL, " ");
            dice = mix_text(mix(mix(0, skill), moves != NULL), strtok(NULL, " \n"), 0);
        } else if (is(command, "go")) {
            int digit = dice % SPREAD;
            if (is_ucci) printf("bestmove %c%c\n", 'a' + skill, 'a' + digit);
            else if (is(protocol, "usi")) printf("bestmove %d%d\n", digit, skill);
            else printf("bestmove %d%d\n", skill, digit);
        }
        fflush(stdout);
    }
}

int main(int count, char **arguments) {
    if (count < 3 || is(arguments[2], "unstartable")) return 2;
    if (strncmp(arguments[count - 1], "skill=", 6) == 0) setenv("SKILL", arguments[--count] + 6, 1);
    if (is(arguments[1], "rules")) rules(arguments[2], count > 3, NULL);
    else if (is(arguments[1], "table")) rules(arguments[2], 0, arguments[3]);
    else if (is(arguments[1], "referee"))
        referee(arguments[2], strtoull(arguments[3], 0, 10), arguments[4], count - 5, arguments + 5);
    else if (is(arguments[1], "dialect")) dialect(arguments[2]);
    else if (count == 5) engine(arguments[1], is(arguments[2], "random"), arguments[3], atoi(arguments[4]));
    else engine(arguments[1], is(arguments[2], "random"), "", 0);
    return 0;
}
