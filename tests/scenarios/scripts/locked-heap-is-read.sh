# A process that is seen with malloc's lock held, as a busy one's core file often is, still gets its verdict.
. "$SCENARIO_TOOLS"
cat >stuck.c <<'END'
#define _GNU_SOURCE
#include <Block.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

void (^volatile slot)(void);

static ssize_t stay(void *cookie, const char *text, size_t size) {
    write(1, "locked\n", 7);
    for (;;) pause();
}

int main(void) {
    for (int i = 0; i < 9; i++) slot = Block_copy(^{ printf("%d\n", i); });
    slot = Block_copy(^{ printf("%p\n", stay); });
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = stay});
    setbuf(stderr, NULL);
    malloc_stats(); // prints with the arena locked
}
END
c stuck.c -o stuck

./stuck >ready &
stuck=$!
await ready
exits 1 "a locked heap" "$BLOCKPROF" leaks --fail-on leak,possible-leak $stuck
says '^error\[leak\]'
says '9 live blocks'
never 'could not be read'
kill $stuck
finish
