/* Copies 1,000 blocks and keeps 10, writes its pid to the file "ready", and then serves until the
 * file "stop" appears. Usage: server idle|busy|fork|lonely
 *   busy    one site hoards blocks while another only churns
 *   fork    a child copies 7 blocks of its own, and writes its pid to "child"
 *   lonely  the main thread leaves first */
#include <Block.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_WAIT_MS = 60000 };

typedef void (^task)(void);

volatile long sink;
task kept[LONGEST_WAIT_MS + 100];
int kept_count;

static void churn(long i)
{
    task work = Block_copy(^{
      sink += i;
    });
    work();
    Block_release(work);
}

static void hoard(long i)
{
    kept[kept_count++] = Block_copy(^{
      sink -= i;
    });
}

static void repeat(void (*step)(long), long times)
{
    for (long i = 0; i < times; i++)
        step(i);
}

static void announce(const char *name)
{
    FILE *file = fopen("announcing", "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    rename("announcing", name);
}

static void *serve(void *is_busy)
{
    for (int ms = 0; ms < LONGEST_WAIT_MS && access("stop", F_OK) != 0; ms++) {
        repeat(churn, is_busy ? 20 : 0);
        repeat(hoard, is_busy ? 1 : 0);
        usleep(1000);
    }
    exit(0);
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    repeat(churn, 990);
    repeat(hoard, 10);
    announce("ready");
    if (!strcmp(mode, "fork") && fork() == 0) {
        repeat(churn, 7);
        announce("child");
    }
    if (!strcmp(mode, "lonely")) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, NULL);
        pthread_exit(NULL);
    }
    serve(strcmp(mode, "busy") ? NULL : argv);
}
