// A Criterion suite whose tests pass. With -DLEAKY, one of its workers leaks.
#include <Block.h>
#include <criterion/criterion.h>
#include <signal.h>

int (^adder)(int);

static int add(int a, int b, bool release)
{
    adder = Block_copy(^(int other) {
      return a + other;
    });
    int sum = adder(b);
    if (release)
        Block_release(adder);
    adder = NULL;
    return sum;
}

Test(sums, are_right)
{
    cr_expect_eq(add(1, 2, true), 3);
}

Test(sums, need_no_blocks_to_crash, .signal = SIGABRT)
{
    raise(SIGABRT);
}

#ifdef LEAKY
Test(sums, leak)
{
    cr_expect_eq(add(2, 2, false), 4);
}
#endif
