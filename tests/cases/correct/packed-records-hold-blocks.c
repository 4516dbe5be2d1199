// At exit, the only pointers to the blocks lie at odd addresses: in a packed struct and in a byte queue.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

typedef void (^action_t)(void);
struct __attribute__((packed)) binding { char key; struct binding *next; action_t action; };
struct __attribute__((packed)) { char mode; struct binding *first; } keymap;
char *messages;

static NOINLINE void bind(char key) {
    struct binding *b = malloc(sizeof *b);
    *b = (struct binding){key, keymap.first, Block_copy(^{ printf("key %c\n", key); })};
    keymap.first = b;
}

static NOINLINE void post(size_t offset, int code) {
    action_t action = Block_copy(^{ printf("message %d\n", code); });
    memcpy(messages + offset, &action, sizeof action);
}

int main(void) {
    messages = calloc(1, 3 * 4096);
    for (char key = 'a'; key <= 'c'; key++) bind(key);
    for (int i = 0; i < 1000; i++) post(i * 11, i);
    keymap.first->action();
    return 0;
}
