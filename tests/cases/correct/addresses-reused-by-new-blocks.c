// A cache of blocks of many sizes churns for long enough that freed addresses come back, and every use is of a live block.
// expect: clean
#include <Block.h>
#include <stdio.h>

enum { SLOTS = 64, STEPS = 400000 };
typedef long (^entry_t)(void);
struct page { long words[100]; };

static entry_t make_entry(unsigned kind, long value, entry_t neighbour) {
    __block long reads = 0;
    struct page page = {{value}};
    long seen = neighbour ? neighbour() & 1 : 0;
    entry_t inner = ^{ return value + seen; };
    switch (kind % 4) {
    case 0: return Block_copy(inner);
    case 1: return Block_copy(^{ return inner() + ++reads; });
    case 2: return Block_copy(^{ return page.words[0]; });
    default: return Block_copy(neighbour);
    }
}

int main(void) {
    entry_t cache[SLOTS] = {0};
    unsigned random = 1;
    long sum = 0;
    for (long step = 0; step < STEPS; step++) {
        random = random * 1103515245 + 12345;
        unsigned slot = (random >> 16) % SLOTS;
        entry_t entry = make_entry(random >> 24, step, cache[(slot + 1) % SLOTS]);
        if (cache[slot]) Block_release(cache[slot]);
        cache[slot] = entry;
        if (entry) sum += entry();
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (cache[slot]) Block_release(cache[slot]);
    printf("%ld\n", sum);
    return 0;
}
