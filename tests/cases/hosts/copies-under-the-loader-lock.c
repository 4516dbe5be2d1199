// A plugin's constructor waits, with the loader's lock held, for a thread that copies blocks; its destructor and a library walk copy too.
// expect: clean
// copies: 61
// flags: -Wl,-z,now
// plugin: yes
#define _GNU_SOURCE
#include "copy_blocks.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>

#ifdef PLUGIN
static void *warm_up(void *unused) { return (void *)copy_blocks(10); }

__attribute__((constructor)) static void load(void) {
    pthread_t thread;
    void *sum;
    pthread_create(&thread, NULL, warm_up, NULL);
    pthread_join(thread, &sum);
    printf("loaded %ld %ld\n", (long)sum, copy_blocks(5));
}

__attribute__((destructor)) static void unload(void) { printf("unloaded %ld\n", copy_blocks(5)); }
#else
static int visit_first(struct dl_phdr_info *library, size_t size, void *unused) { return 1 + (int)copy_blocks(1); }

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    for (int round = 0; round < 3; round++) dlclose(dlopen(argv[1], RTLD_NOW));
    printf("walk %d\n", dl_iterate_phdr(visit_first, NULL));
    return 0;
}
#endif
