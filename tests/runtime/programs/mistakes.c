/* Bugs that a memory checker must still be able to see, and code in which it must see none. */
#include "scenarios.h"

SCENARIO(leak)
{
    /* On a thread that ends, so that no stale pointer is left on a stack. */
    join_thread(start_thread(0, ^{
      for (long i = 0; i < 10; i++)
          CHECK(copy_returning(i)() == i);
      return 0L;
    }));
}

SCENARIO(late_call)
{
    task block = copy_returning(1);
    Block_release(block);
    block();
}

SCENARIO(correct)
{
    struct {
        _Alignas(64) char bytes[64];
    } line = {{1}};
    __block int count = 0;
    task inner = ^{
      return (long)&line % 64 + ++count;
    };
    task outer = Block_copy(^{
      return inner();
    });
    CHECK(outer() == 1);
    Block_release(outer);
}
