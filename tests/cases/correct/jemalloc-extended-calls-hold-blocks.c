// Blocks stay reachable through chunks from jemalloc's own mallocx and rallocx, one at an address that malloc had used before.
// expect: clean
// flags: -ljemalloc
#include <Block.h>
#include <jemalloc/jemalloc.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

typedef int (^rule_t)(void);
rule_t *small, *grown, *plain;

static NOINLINE void add_rule(rule_t *slot, int id) { *slot = Block_copy(^{ return id; }); }

int main(void) {
    plain = malloc(64);
    sdallocx(plain, 64, 0);
    small = mallocx(64, MALLOCX_ZERO);
    grown = rallocx(malloc(32), 1 << 20, MALLOCX_ZERO);
    plain = malloc(128);
    add_rule(&small[3], 1);
    add_rule(&grown[100000], 2);
    add_rule(&plain[5], 3);
    printf("%d %d %d\n", small[3](), grown[100000](), plain[5]());
    return 0;
}
