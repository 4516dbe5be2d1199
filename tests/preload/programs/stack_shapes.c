// Copies a block under many shapes of stack, and prints libunwind's view of each, innermost first.
#define _GNU_SOURCE
#define UNW_LOCAL_ONLY
#include <Block.h>
#include <alloca.h>
#include <dlfcn.h>
#include <libunwind.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

static unw_word_t signal_return = 1;

// The profile's innermost frame is the call of Block_copy, so this function's own is left out.
FRAME void probe(int value)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    flockfile(stdout);
    for (unw_word_t pc, callee = 0; unw_step(&cursor) > 0; callee = pc) {
        Dl_info info;
        struct link_map *module;
        unw_get_reg(&cursor, UNW_REG_IP, &pc);
        if (dladdr1((void *)pc, &info, (void **)&module, RTLD_DL_LINKMAP) &&
            !strstr(module->l_name, "libblockprof"))
            printf("%lx ", pc - module->l_addr - (callee != signal_return));
    }
    putchar('\n');
    funlockfile(stdout);
    Block_release(Block_copy(^{
      return value;
    }));
}

FRAME void recurse(int depth)
{
    depth ? recurse(depth - 1) : probe(depth);
}

FRAME void sized(size_t size, void (*next)(size_t), size_t rest)
{
    char *volatile space = alloca(size);
    space[0] = 0;
    next(rest);
}

FRAME void last(size_t size)
{
    probe((int)size);
}
FRAME void left(size_t size)
{
    sized(size, last, 0);
}
FRAME void right(size_t size)
{
    sized(size, last, 0);
}

FRAME void realigned(int count)
{
    _Alignas(128) volatile char aligned[count + 1];
    _Alignas(64) volatile char fixed[64];
    aligned[0] = fixed[0] = 0;
    recurse(count % 3);
}

static int compare(const void *a, const void *b)
{
    probe(0);
    return *(const int *)a - *(const int *)b;
}

static void on_signal(int number)
{
    signal_return = (unw_word_t)__builtin_return_address(0);
    recurse(number % 3);
}

static void *visit_shapes(void *unused)
{
    stack_t alternate = {.ss_sp = malloc(1 << 18), .ss_size = 1 << 18};
    sigaltstack(&alternate, NULL);
    for (int round = 0; round < 40; round++) {
        recurse(round * 7 % 50);
        // The same depth and the same caller each time, with the frames between them moved: old
        // return addresses are still lying where the last round's were.
        size_t outer = 16 + round % 5 * 256;
        sized(outer, round % 2 ? left : right, 2048 - outer);
        realigned(round % 7);
        raise(round % 2 ? SIGUSR1 : SIGUSR2);
        qsort((int[]){3, 1, round, 2}, 4, sizeof(int), compare);
    }
    return unused;
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGUSR1, &action, NULL);
    action.sa_flags = SA_ONSTACK;
    sigaction(SIGUSR2, &action, NULL);
    for (int batch = 0; batch < 2; batch++) {
        pthread_t threads[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, visit_shapes, NULL);
        visit_shapes(NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
}
