// Blocks stay reachable through a chain of chunks from calloc, realloc, the aligned allocators and one very large malloc.
// expect: clean
#define _GNU_SOURCE
#include <Block.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

struct link { struct link *next; size_t (^size)(void); };
struct link *chain;

// The link goes at the chunk's end, so the whole of each chunk matters.
static NOINLINE void append(void *chunk, size_t size) {
    struct link *link = (struct link *)((char *)chunk + size) - 1;
    *link = (struct link){chain, Block_copy(^{ return size; })};
    chain = link;
}

int main(void) {
    void *aligned;
    append(calloc(10, 16), 160);
    append(realloc(malloc(16), 4096), 4096);
    append(realloc(malloc(1 << 20), 8 << 20), 8 << 20);
    append(reallocarray(NULL, 100, 32), 3200);
    append(aligned_alloc(256, 512), 512);
    append(memalign(64, 320), 320);
    append(valloc(8192), 8192);
    append(pvalloc(4096), 4096);
    if (posix_memalign(&aligned, 4096, 1 << 18) == 0) append(aligned, 1 << 18);
    append(malloc(64 << 20), 64 << 20);
    for (struct link *link = chain; link; link = link->next) printf("%zu\n", link->size());
    return 0;
}
