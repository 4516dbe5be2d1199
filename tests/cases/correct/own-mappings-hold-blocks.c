// Blocks are reachable at exit only from private, shared and read-only mappings, and from memory taken with sbrk.
// expect: clean
#include <Block.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { SIZE = 1 << 20, SLOT = 70000 };
typedef int (^getter_t)(void);
getter_t *tables[4];

static getter_t *map_table(int sharing) {
    return mmap(NULL, SIZE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
}

static NOINLINE void fill(int table) { tables[table][SLOT] = Block_copy(^{ return table * 11; }); }

int main(void) {
    puts("filling");
    tables[0] = map_table(MAP_PRIVATE);
    tables[1] = map_table(MAP_SHARED);
    tables[2] = map_table(MAP_PRIVATE);
    tables[3] = sbrk(SIZE);
    for (int table = 0; table < 4; table++) fill(table);
    mprotect(tables[2], SIZE, PROT_READ);
    for (int table = 0; table < 4; table++) printf("%d\n", tables[table][SLOT]());
    return 0;
}
