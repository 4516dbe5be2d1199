// A program with a bump allocator of its own copies a callback for each attempt and releases only the last copy.
// expect: leak=2
// flags: -fno-builtin
#include <Block.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum { HEADER = 16 };
static _Alignas(16) char arena[16 << 20];
static atomic_size_t used;

void *malloc(size_t size) {
    size_t span = HEADER + (size + 15) / 16 * 16, start = atomic_fetch_add(&used, span);
    if (start + span > sizeof arena) return NULL;
    memcpy(arena + start, &size, sizeof size);
    return arena + start + HEADER;
}

void free(void *memory) { (void)memory; }
void *calloc(size_t count, size_t size) { return malloc(count * size); }

void *realloc(void *old, size_t size) {
    void *memory = malloc(size);
    size_t old_size = old ? *(size_t *)((char *)old - HEADER) : 0;
    return memory && old ? memcpy(memory, old, old_size < size ? old_size : size) : memory;
}

static NOINLINE int send_packet(int attempt) {
    void (^on_sent)(void) = Block_copy(^{ printf("sent on attempt %d\n", attempt); }); // here
    if (attempt < 3) {
        printf("attempt %d timed out\n", attempt);
        return 0;
    }
    on_sent();
    Block_release(on_sent);
    return 1;
}

int main(void) {
    for (int attempt = 1; !send_packet(attempt);) attempt++;
    return 0;
}
