// A host with no C++ library of its own loads a plugin that brings the unwinder, throws through blocks and ends a thread inside one.
// expect: clean
// copies: 14
// flags: -Wl,--as-needed
// plugin: yes
#include "copy_blocks.h"

#include <Block.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#ifdef PLUGIN
#include <stdexcept>

static int cleanups;

struct Held {
    void (^block)();
    explicit Held(void (^literal)()) : block(Block_copy(literal)) {}
    ~Held() {
        Block_release(block);
        cleanups++;
    }
};

static void *leave_inside_block(void *result) {
    Held held(^{ pthread_exit(result); });
    held.block();
    return nullptr;
}

extern "C" int plugin_run(int rounds) {
    for (int round = 0; round < rounds; round++) {
        try {
            Held held(^{ throw std::runtime_error(round % 2 ? "odd" : "even"); });
            held.block();
        } catch (const std::exception &error) {
            puts(error.what());
        }
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_inside_block, nullptr);
    pthread_join(thread, nullptr);
    return cleanups;
}
#else
int main(int argc, char **argv) {
    if (argc < 2) return 2;
    printf("sum %ld\n", copy_blocks(3));
    if (dlopen("libstdc++.so.6", RTLD_NOW | RTLD_NOLOAD)) return 3;
    int (*run)(int) = (int (*)(int))dlsym(dlopen(argv[1], RTLD_NOW), "plugin_run");
    printf("%d cleanups\n", run(10));
    return 0;
}
#endif
