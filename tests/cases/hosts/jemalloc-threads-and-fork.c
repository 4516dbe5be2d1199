// Runs on jemalloc with its background thread on, and forks while other threads allocate and copy.
// expect: clean
// copies: 40050
// flags: -ljemalloc
#include "copy_blocks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const char *malloc_conf = "background_thread:true";

static void *work(void *unused) {
    for (int i = 0; i < 20000; i++) {
        char *volatile buffer = malloc(16 + i % 5000);
        copy_blocks(1);
        free(buffer);
    }
    return unused;
}

int main(void) {
    pthread_t workers[2];
    int failures = 0;
    for (int i = 0; i < 2; i++) pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < 10; i++) {
        if (fork() == 0) exit(copy_blocks(5) != 10);
        int status;
        wait(&status);
        failures += status != 0;
    }
    for (int i = 0; i < 2; i++) pthread_join(workers[i], NULL);
    printf("%d failures\n", failures);
    return 0;
}
