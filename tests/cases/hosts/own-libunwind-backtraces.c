// Walks its own stack with libunwind from inside blocks, and prints the frames it finds up to main.
// expect: clean
// copies: 6
// flags: -lunwind
#define UNW_LOCAL_ONLY
#include <Block.h>
#include <libunwind.h>
#include <stdio.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

int main(void);

static FRAME int frames_below_main(void) {
    unw_context_t context;
    unw_cursor_t cursor;
    unw_proc_info_t function;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    for (int frames = 1; unw_step(&cursor) > 0; frames++)
        if (unw_get_proc_info(&cursor, &function) == 0 && function.start_ip == (unw_word_t)main) return frames;
    return -1;
}

static FRAME int nest(int depth) {
    if (depth == 0) return frames_below_main();
    int (^step)(void) = Block_copy(^{ return nest(depth - 1) + 100; });
    int frames = step();
    Block_release(step);
    return frames;
}

int main(void) {
    unw_set_caching_policy(unw_local_addr_space, UNW_CACHE_PER_THREAD);
    for (int depth = 0; depth <= 3; depth++) printf("depth %d: %d\n", depth, nest(depth));
    return 0;
}
