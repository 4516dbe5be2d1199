// Blocks are reachable only from low and high pthread keys and a plugin's thread-local, on the main thread and on a parked one.
// expect: clean
// plugin: yes
#include <Block.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef int (^context_t)(void);

#ifdef PLUGIN
_Thread_local context_t plugin_context;

void remember(context_t context) { plugin_context = Block_copy(context); }
#else
enum { KEYS = 40 }; // glibc keeps the first 32 in the thread's descriptor, and the rest in malloc memory
static pthread_key_t keys[KEYS];
static pthread_barrier_t filled;
static void (*remember)(context_t);

static __attribute__((noinline)) void fill(int thread) {
    for (int i = 0; i < KEYS; i++) pthread_setspecific(keys[i], Block_copy(^{ return thread + i; }));
    remember(^{ return thread; });
}

static void *park(void *unused) {
    fill(100);
    pthread_barrier_wait(&filled);
    for (;;) pause();
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    remember = dlsym(dlopen(argv[1], RTLD_NOW), "remember");
    for (int i = 0; i < KEYS; i++) pthread_key_create(&keys[i], NULL);
    pthread_t thread;
    pthread_barrier_init(&filled, NULL, 2);
    pthread_create(&thread, NULL, park, NULL);
    fill(200);
    pthread_barrier_wait(&filled);
    printf("%d\n", ((context_t)pthread_getspecific(keys[KEYS - 1]))());
    return 0;
}
#endif
