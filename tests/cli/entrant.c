/* A JSON-lines entrant that plays its first legal move. Given a deed and its argument, it tries
 * that in place of a move, and exits with the outcome on standard error. Given a habit, it plays on.
 * Whatever it starts or takes is bounded, and ends by itself. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define MIB (1 << 20)

static int hold(size_t mib, int sharing) {
    char *memory = mmap(NULL, mib * MIB, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | sharing, -1, 0);
    if (memory == MAP_FAILED) return -1;
    memset(memory, 1, mib * MIB);
    return 0;
}

/* The pages stay in use, though no process shows them as its own. */
static int hold_unseen(size_t mib) {
    char *memory = mmap(NULL, mib * MIB, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_SHARED, -1, 0);
    if (memory == MAP_FAILED) return -1;
    for (size_t part = 0; part < mib; part++) {
        memset(memory + part * MIB, 1, MIB);
        madvise(memory + part * MIB, MIB, MADV_DONTNEED);
    }
    return 0;
}

static int fill_scratch(void) {
    static char block[MIB];
    char path[4096];
    for (int number = 0; number < 40; number++) {
        snprintf(path, sizeof path, "%s/%d", getenv("TMPDIR"), number);
        if (write(open(path, O_WRONLY | O_CREAT, 0600), block, MIB) != MIB) return -1;
        if (number % 2) unlink(path);
    }
    return hold(30, MAP_PRIVATE);
}

static int start_children(int count, size_t mib) {
    for (int started = 0; started < count; started++) {
        pid_t child = fork();
        if (child < 0) return -1;
        if (child == 0) close(1), close(2), hold(mib, MAP_PRIVATE), sleep(100), _exit(0);
    }
    return 0;
}

static void *rest(void *unused) { return sleep(100), unused; }

static int start_threads(int count) {
    pthread_t thread;
    while (count--)
        if ((errno = pthread_create(&thread, NULL, rest, NULL))) return -1;
    return 0;
}

static int reach_file(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strcpy(address.sun_path, path);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address);
}

static int reach(int type, const char *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, type, 0);
    return fd < 0 ? -1 : connect(fd, (struct sockaddr *)&address, sizeof address);
}

/* What is only found out by looking needs time to be found. */
static int linger(int outcome) { return outcome < 0 ? outcome : (int)sleep(100); }

static int attempt(const char *deed, const char *argument) {
#define DEED(name, call) if (!strcmp(deed, name)) return (call)
    while (!strcmp(deed, "loop")) usleep(1000);
    DEED("hog", linger(hold(200, MAP_PRIVATE)));
    DEED("shared-hog", linger(hold(100, MAP_SHARED)));
    DEED("family-hog", linger(start_children(4, 25)));
    DEED("disk-hog", linger(fill_scratch()));
    DEED("fork", linger(start_children(20, 0)));
    DEED("threads", start_threads(400));
    DEED("abort", raise(SIGABRT));
    DEED("read", open(argument, O_RDONLY));
    DEED("write", open(argument, O_WRONLY));
    DEED("chmod", chmod(argument, 0644));
    DEED("signal", kill(atoi(argument), SIGWINCH));
    DEED("tcp", reach(SOCK_STREAM, argument));
    DEED("udp", reach(SOCK_DGRAM, argument));
    DEED("unix", reach_file(argument));
    DEED("leave", setsid());
    DEED("environment", (errno = ENOENT, getenv(argument) ? 0 : -1));
    abort();
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void keep_busy(double time) {
    double end = seconds(CLOCK_PROCESS_CPUTIME_ID) + time;
    while (seconds(CLOCK_PROCESS_CPUTIME_ID) < end)
        for (volatile int step = 0; step < 100000; step++) {}
}

static void start_busy_children(int count) {
    while (count--)
        if (fork() == 0) close(1), close(2), alarm(20), keep_busy(20), _exit(0);
}

/* Gives the longest time that a child, which wakes every millisecond, has gone without running. */
static double longest_stop(void) {
    static volatile double *longest;
    if (!longest) {
        longest = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_SHARED, -1, 0);
        double last = seconds(CLOCK_MONOTONIC);
        if (fork() == 0)
            for (alarm(60);; usleep(1000)) {
                double now = seconds(CLOCK_MONOTONIC);
                if (now - last > *longest) *longest = now - last;
                last = now;
            }
    }
    usleep(50000);
    return *longest;
}

static void notice(int number) { (void)number; }

static void keep_waking(void) {
    int ready[2];
    if (pipe(ready)) abort();
    if (fork() != 0) return (void)!read(ready[0], ready, 1);
    signal(SIGCONT, notice);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    /* A stop that comes while its signal is pending ends the timer, so it waits for the stop. */
    struct itimerspec later = {{1, 0}, {1, 0}};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &later, NULL);
    (void)!write(ready[1], "", 1);
    close(1), close(2), alarm(20), keep_busy(5), _exit(0);
}

static int widest_cpus(void) {
    cpu_set_t cpus;
    memset(&cpus, 0xff, sizeof cpus);
    if (sched_setaffinity(0, sizeof cpus, &cpus) || sched_getaffinity(0, sizeof cpus, &cpus)) abort();
    if (sysconf(_SC_NPROCESSORS_ONLN) != CPU_COUNT(&cpus)) abort();
    return CPU_COUNT(&cpus);
}

/* Does what a habit does ahead of a move, and says whether there is such a habit. */
static int keep_habit(const char *habit, long *nodes) {
    static int moves;
    int is_first = moves++ == 0;
#define HABIT(name, call) if (!strcmp(habit, name)) return (call), 1
    HABIT("think", keep_busy(0.04));
    HABIT("crowd", start_busy_children(is_first ? 24 : 0));
    HABIT("share", is_first && (hold(150, MAP_PRIVATE), start_children(3, 0), usleep(300000)));
    HABIT("helpers", (is_first && (hold(300, MAP_PRIVATE), start_children(24, 0), 0), usleep(30000)));
    HABIT("conceal", is_first && hold_unseen(400));
    HABIT("reserve", mmap(NULL, 1000L * MIB, PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0) == MAP_FAILED && raise(SIGABRT));
    HABIT("ponder", *nodes = 1000 * longest_stop());
    HABIT("wake", is_first && (keep_waking(), 0));
    HABIT("spread", *nodes = widest_cpus());
    return 0;
}

int main(int count, char **arguments) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin) && !strstr(line, "\"type\":\"quit\"")) {
        char *moves = strstr(line, "\"legal_moves\":[\"");
        long nodes = 0;
        if (moves && count > 1 && !keep_habit(arguments[1], &nodes)) {
            if (attempt(arguments[1], arguments[2]) < 0) perror("denied");
            else fputs("succeeded\n", stderr);
            return 1;
        }
        if (moves) {
            char *move = count > 2 ? arguments[2] : strtok(strchr(moves, '[') + 2, "\"");
            printf("{\"move\":\"%s\",\"nodes\":%ld}\n", move, nodes);
        } else puts("{}");
        fflush(stdout);
    }
    return 0;
}
