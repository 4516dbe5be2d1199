// A stack block is sent to a worker through a pipe, and runs while its maker's caller waits in read.
// expect: stack-escape
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

typedef void (^job_t)(void);
static int jobs[2], start[2], done[2];

static void *work(void *unused) {
    job_t job;
    char go;
    if (read(jobs[0], &job, sizeof job) != sizeof job || read(start[0], &go, 1) != 1) exit(1);
    job(); // here
    return write(done[1], &go, 1) == 1 ? unused : NULL;
}

static NOINLINE void submit(const char *text) {
    int pages = atoi(text);
    job_t job = ^{ printf("printing %d pages\n", pages); }; // here
    if (write(jobs[1], &job, sizeof job) != sizeof job) exit(1);
}

static NOINLINE void print_document(int pages) {
    char text[32768];
    snprintf(text, sizeof text, "%d", pages);
    submit(text);
}

int main(int argc, char **argv) {
    pthread_t worker;
    char byte = 0;
    if (pipe(jobs) || pipe(start) || pipe(done) || pthread_create(&worker, NULL, work, NULL)) return 1;
    print_document(argc + 11);
    if (write(start[1], &byte, 1) != 1 || read(done[0], &byte, 1) != 1) return 1;
    return pthread_join(worker, NULL);
}
