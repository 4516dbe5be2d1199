# What an allocator remembers for a thread is no reference. jemalloc's lookup keys now and then fall inside a chunk.
. "$SCENARIO_TOOLS"
cat >allocator.c <<'END'
#include <string.h>
#include <sys/mman.h>

// Not at the start of a page, where the loader has an old pointer to its unmapped cache.
enum { OFFSET = 3072, REMEMBERED = 64 };
static __thread __attribute__((tls_model("initial-exec"))) void *volatile recent[REMEMBERED];
static unsigned turn;

size_t malloc_usable_size(void *chunk) { return chunk ? ((size_t *)chunk)[-1] : 0; }

void *malloc(size_t size) {
    char *chunk = (char *)mmap(0, OFFSET + size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + OFFSET;
    ((size_t *)chunk)[-1] = size + 1;
    return recent[turn++ % REMEMBERED] = chunk;
}

void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *chunk) { recent[turn % REMEMBERED] = 0; }

void *realloc(void *old, size_t size) {
    size_t kept = malloc_usable_size(old);
    return memcpy(malloc(size), old, kept < size ? kept : size);
}
END
cat >holder.c <<'END'
#include <Block.h>
#include <stdlib.h>

void *volatile *volatile kept;

int main(int argc, char **argv) {
    kept = malloc(64);
    kept[3] = Block_copy(^{ return argc; });
    if (argc > 1) kept = NULL;
}
END
gcc -w -O0 -fno-builtin -shared -fPIC allocator.c -o allocator.so || exit 1
c holder.c -o holder -Wl,--no-as-needed "$PWD/allocator.so"

exits 0 kept "$BLOCKPROF" check -- ./holder
exits 1 lost "$BLOCKPROF" check -- ./holder lost
finish
