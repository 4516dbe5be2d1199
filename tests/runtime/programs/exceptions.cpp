// A throw at each point of a nested copy. Whatever had been made must be destroyed once.
#include "scenarios.h"

#include <Block_private.h>

static int alive, copies_until_throw = -1;

struct Fragile {
    long value = 1;
    Fragile()
    {
        alive++;
    }
    Fragile(const Fragile &other) : value(other.value)
    {
        if (copies_until_throw >= 0 && copies_until_throw-- == 0)
            throw 1;
        alive++;
    }
    ~Fragile()
    {
        alive--;
    }
};

// Throws from the first constructor, then from the second, and so on. Returns how often.
static int throw_at_each_point(void (^scope)(void (^try_copy)(task)))
{
    for (int point = 0;; point++) {
        __block bool threw = false;
        int alive_before = alive;
        scope(^(task block) {
          long expected = block();
          copies_until_throw = point;
          try {
              Block_release(Block_copy(block));
          } catch (int) {
              threw = true;
          }
          copies_until_throw = -1;
          task retried = Block_copy(block);
          CHECK(retried() == expected);
          Block_release(retried);
        });
        CHECK(alive == alive_before);
        if (!threw)
            return point;
    }
}

SCENARIO(throw_among_captures_and_cells)
{
    CHECK(4 == throw_at_each_point(^(void (^try_copy)(task)) {
            Fragile a, b;
            __block Fragile c, d;
            try_copy(^{
              return a.value + b.value + c.value + d.value;
            });
          }));
}

// The outer helper is plain C to the compiler, which gives it no cleanups.
SCENARIO(throw_halfway_through_nested_blocks)
{
    CHECK(4 == throw_at_each_point(^(void (^try_copy)(task)) {
            Fragile a;
            __block Fragile shared;
            task first = ^{
              return a.value + shared.value;
            };
            task second = ^{
              return a.value;
            };
            task third = ^{
              return a.value + shared.value;
            };
            task middle = ^{
              return second() + third();
            };
            try_copy(^{
              return first() + middle();
            });
          }));
}

SCENARIO(throw_gives_back_references_to_heap_blocks)
{
    CHECK(3 == throw_at_each_point(^(void (^try_copy)(task)) {
            Fragile a;
            __block Fragile shared;
            task heap = Block_copy(^{
              return a.value;
            });
            task stack = ^{
              return a.value;
            };
            try_copy(^{
              return heap() + stack() + shared.value + a.value;
            });
            Block_release(heap);
          }));
}

struct Cancelling {
    Cancelling() = default;
    Cancelling(const Cancelling &)
    {
        if (copies_until_throw == 0)
            pthread_exit(nullptr);
    }
};

SCENARIO(thread_exit_inside_a_copy_is_undone)
{
    join_thread(start_thread(0, ^{
      Fragile a;
      Cancelling b;
      task first = ^{
        return a.value;
      };
      task second = ^{
        return (long)&b;
      };
      task heap_first = Block_copy(first);
      task holder = ^{
        return heap_first() + second();
      };
      struct Guard {
          task block;
          ~Guard()
          {
              Block_release(block);
          }
      } guard{heap_first};
      copies_until_throw = 0;
      return (long)Block_copy(holder);
    }));
    copies_until_throw = -1;
    CHECK(alive == 0);
}

// Built by hand, because clang ends the program when a capture's destructor throws.
SCENARIO(throw_from_a_dispose_helper_frees_the_block)
{
    Block_descriptor descriptor = {0, sizeof(Block_layout), [](void *, void *) {},
                                   [](void *) { throw 1; }};
    Block_layout block = {_NSConcreteStackBlock, BLOCK_HAS_COPY_DISPOSE, 0, nullptr, &descriptor};
    void *heap = _Block_copy(&block);
    try {
        _Block_release(heap);
        CHECK(false);
    } catch (int) {
    }
    block.flags = 0;
    void *next = _Block_copy(&block);
    CHECK(next == heap);
    _Block_release(next);
}
