/* A large program: 4,096 block literals, each in a function of its own, in 20 MB of other code. */
#include "tests/bench/programs/workload.h"

__asm__(".pushsection .text\n"
        ".rept 100000\n"
        ".cfi_startproc\n"
        ".rept 20\n"
        "lea 8(%rdi), %rax; add %rsi, %rax; mov %rax, (%rdx)\n"
        ".endr\n"
        "ret\n"
        ".cfi_endproc\n"
        ".endr\n"
        ".popsection");

/* Applies `each` to 4,096 different numbers. */
// clang-format off
#define TIMES_4(each, n) each(n##0) each(n##1) each(n##2) each(n##3)
#define TIMES_16(each, n) \
    TIMES_4(each, n##0) TIMES_4(each, n##1) TIMES_4(each, n##2) TIMES_4(each, n##3)
#define TIMES_64(each, n) \
    TIMES_16(each, n##0) TIMES_16(each, n##1) TIMES_16(each, n##2) TIMES_16(each, n##3)
#define TIMES_256(each, n) \
    TIMES_64(each, n##0) TIMES_64(each, n##1) TIMES_64(each, n##2) TIMES_64(each, n##3)
#define TIMES_1024(each, n) \
    TIMES_256(each, n##0) TIMES_256(each, n##1) TIMES_256(each, n##2) TIMES_256(each, n##3)
#define TIMES_4096(each) \
    TIMES_1024(each, 1) TIMES_1024(each, 2) TIMES_1024(each, 3) TIMES_1024(each, 4)
// clang-format on

#define DEFINE_HANDLER(n)                                                                          \
    FRAME long handler_##n(long value)                                                             \
    {                                                                                              \
        return copy_and_run(^{                                                                     \
          return value + n;                                                                        \
        });                                                                                        \
    }
#define NAME_HANDLER(n) handler_##n,

TIMES_4096(DEFINE_HANDLER)
static long (*const handlers[4096])(long) = {TIMES_4096(NAME_HANDLER)};

WORKLOAD(literals)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += handlers[scatter(i) % 4096](i);
    return sum;
}
