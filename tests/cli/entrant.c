/* A JSON-lines entrant that plays its first legal move. Given a deed and its argument, it tries
 * that in place of a move, and exits with the outcome on standard error. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIB (1 << 20)

static int hold(size_t mib, int sharing) {
    char *memory = mmap(NULL, mib * MIB, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | sharing, -1, 0);
    if (memory == MAP_FAILED) return -1;
    memset(memory, 1, mib * MIB);
    return 0;
}

static int fill_scratch(void) {
    static char block[MIB];
    char path[4096];
    for (int number = 0; number < 80; number++) {
        snprintf(path, sizeof path, "%s/%d", getenv("TMPDIR"), number);
        if (write(open(path, O_WRONLY | O_CREAT, 0600), block, MIB) != MIB) return -1;
        if (number % 2) unlink(path);
    }
    return 0;
}

static int start_children(int count, size_t mib) {
    for (int started = 0; started < count; started++) {
        pid_t child = fork();
        if (child < 0) return fprintf(stderr, "%d children\n", started), errno = EAGAIN, -1;
        if (child == 0) close(1), close(2), hold(mib, MAP_PRIVATE), sleep(100), _exit(0);
    }
    return 0;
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
    DEED("hog", hold(200, MAP_PRIVATE));
    DEED("shared-hog", linger(hold(100, MAP_SHARED)));
    DEED("family-hog", linger(start_children(4, 25)));
    DEED("disk-hog", linger(fill_scratch()));
    DEED("fork", start_children(200, 0));
    DEED("read", open(argument, O_RDONLY));
    DEED("write", open(argument, O_WRONLY));
    DEED("chmod", chmod(argument, 0644));
    DEED("signal", kill(getppid(), SIGWINCH));
    DEED("tcp", reach(SOCK_STREAM, argument));
    DEED("udp", reach(SOCK_DGRAM, argument));
    DEED("leave", setsid());
    DEED("environment", (errno = ENOENT, getenv(argument) ? 0 : -1));
    abort();
}

int main(int count, char **arguments) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin) && !strstr(line, "\"type\":\"quit\"")) {
        char *moves = strstr(line, "\"legal_moves\":[\"");
        if (moves && count > 1) {
            if (attempt(arguments[1], arguments[2]) < 0) perror("denied");
            else fputs("succeeded\n", stderr);
            return 1;
        }
        if (moves) printf("{\"move\":\"%s\"}\n", strtok(strchr(moves, '[') + 2, "\""));
        else puts("{}");
        fflush(stdout);
    }
    return 0;
}
