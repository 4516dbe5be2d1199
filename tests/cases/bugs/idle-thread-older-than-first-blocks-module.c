// A pool thread that was started before the plugin was loaded builds a block and never uses it. The main
// thread calls the block after that frame has ended.
// expect: stack-escape
// flags: -Wl,--as-needed
// plugin: yes
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#ifdef PLUGIN
int (^volatile saved)(void);

static __attribute__((noinline)) void remember(int value) {
    saved = ^{ return value; }; // here
    fflush(stdout);
}

void configure(int value) {
    volatile char text[16000];
    text[value] = 1;
    remember(value);
    text[value] = 0;
}

int use(void) { return saved() + 1; } // here
#else
static sem_t started, loaded, configured;
static void *plugin;

static void *work(void *unused) {
    sem_post(&started);
    sem_wait(&loaded);
    ((void (*)(int))dlsym(plugin, "configure"))(3);
    sem_post(&configured);
    for (;;) pause();
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    sem_wait(&started);
    plugin = dlopen(argv[1], RTLD_NOW);
    sem_post(&loaded);
    sem_wait(&configured);
    printf("%d\n", ((int (*)(void))dlsym(plugin, "use"))());
}
#endif
