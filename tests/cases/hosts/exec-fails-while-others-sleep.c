// An exec fails while other threads wait in calls that a signal would cut short. None of them is woken.
// expect: clean
// copies: 1
#define _GNU_SOURCE
#include <Block.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int ends[2];
static volatile int waiter;

static void *wait_for_input(void *result) {
    waiter = gettid();
    *(int *)result = poll(&(struct pollfd){ends[0], POLLIN}, 1, 60000);
    return NULL;
}

static int is_asleep(void) {
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", waiter);
    int file = open(path, O_RDONLY);
    read(file, line, sizeof line - 1);
    close(file);
    return strstr(line, ") S ") != NULL;
}

int main(int argc, char **argv) {
    static void (^volatile kept)(void);
    kept = Block_copy(^{ printf("%d\n", argc); });
    int script = open("no-interpreter", O_WRONLY | O_CREAT, 0755), result;
    dprintf(script, "echo hello\n");
    close(script);
    pipe(ends);
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_input, &result);
    for (int attempt = 0; attempt < 5; attempt++) {
        for (int tries = 0; !is_asleep() && tries < 2000; tries++) usleep(1000);
        execl("./no-interpreter", "no-interpreter", (char *)NULL);
    }
    write(ends[1], "x", 1);
    pthread_join(thread, NULL);
    printf("poll gave %d\n", result);
}
