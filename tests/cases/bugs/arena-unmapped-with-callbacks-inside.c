// A request's arena is unmapped in one go, with no release of the blocks that were stored in it.
// expect: leak=3
#include <Block.h>
#include <stdio.h>
#include <sys/mman.h>

#define NOINLINE __attribute__((noinline))

struct arena { int count; void (^deferred[500])(void); };

static NOINLINE void defer(struct arena *arena, void (^step)(void)) {
    arena->deferred[arena->count++] = Block_copy(step); // here
}

static NOINLINE void handle_request(void) {
    struct arena *arena = mmap(NULL, sizeof *arena, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int part = 0; part < 3; part++) defer(arena, ^{ printf("flush part %d\n", part); }); // here
    while (arena->count) arena->deferred[--arena->count]();
    munmap(arena, sizeof *arena);
}

int main(void) {
    handle_request();
    puts("request done");
    return 0;
}
