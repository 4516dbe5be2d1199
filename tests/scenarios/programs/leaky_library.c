/* Leaks 100 blocks, or releases one for its caller. Scripts link it in many ways. */
#include <Block.h>

void (^volatile slot)(void);
volatile int sink;

void leak(void) {
    for (int i = 0; i < 100; i++) slot = Block_copy(^{ sink = i; });
    slot = 0;
}

void drop(void (^block)(void)) { Block_release(block); }
