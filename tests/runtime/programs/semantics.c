/* What every tutorial teaches about blocks. It holds on any runtime. */
#include "scenarios.h"

#include <stdint.h>

typedef struct object *__attribute__((NSObject)) object_ref;

static int has_heap_flag(const void *block)
{
    return ((const int32_t *)block)[2] >> 24 & 1;
}

SCENARIO(plain_capture_keeps_the_value_it_had)
{
    long value = 1;
    task stack = ^{
      return value;
    };
    value = 2;
    task heap = Block_copy(stack);
    value = 3;
    CHECK(stack() == 1 && heap() == 1 && value == 3);
    Block_release(heap);
}

SCENARIO(block_variable_is_one_variable_before_and_after_the_move)
{
    __block long count = 0;
    task stack = ^{
      return ++count;
    };
    long *volatile before = &count;
    CHECK(stack() == 1 && ++count == 2);
    task heap = Block_copy(stack), second = Block_copy(stack);
    CHECK(&count != before && count == 2);
    CHECK(heap() == 3 && stack() == 4 && ++count == 5 && second() == 6);
    Block_release(heap);
    Block_release(second);
    CHECK(stack() == 7 && count == 7);
}

__attribute__((noinline)) static void make_counter(task *add, task *read)
{
    __block long count = 10;
    *add = Block_copy(^{
      return ++count;
    });
    *read = Block_copy(^{
      return count;
    });
}

SCENARIO(several_blocks_share_one_cell)
{
    task add, read, other_add, other_read;
    make_counter(&add, &read);
    make_counter(&other_add, &other_read);
    CHECK(add() == 11 && add() == 12 && read() == 12 && other_read() == 10);
    Block_release(add);
    CHECK(other_add() == 11 && read() == 12);
    Block_release(read);
    Block_release(other_add);
    Block_release(other_read);
}

SCENARIO(copying_a_global_block_returns_it)
{
    task global = ^{
      return 7L;
    };
    CHECK(Block_copy(global) == global);
    Block_release(global);
    Block_release(global);
    CHECK(global() == 7);
}

static void expect_copy_is_same(__attribute__((noescape)) task block)
{
    CHECK(_Block_copy(block) == (void *)block);
}

SCENARIO(copying_a_noescape_block_returns_it)
{
    long value = getpid();
    expect_copy_is_same(^{
      return value;
    });
}

SCENARIO(copying_a_stack_block_gives_a_new_one)
{
    long value = getpid();
    task stack = ^{
      return value;
    };
    task first = Block_copy(stack), second = Block_copy(stack);
    CHECK(first != stack && second != stack && first != second);
    CHECK(has_heap_flag(first) && !has_heap_flag(stack));
    Block_release(first);
    Block_release(second);
}

SCENARIO(copying_a_heap_block_adds_a_reference)
{
    task heap = copy_returning(1);
    CHECK(Block_copy(heap) == heap);
    Block_release(heap);
    task next = copy_returning(2);
    CHECK(next != heap && heap() == 1);
    Block_release(heap);
    Block_release(next);
}

SCENARIO(captured_block_is_copied_with_its_holder)
{
    long value = getpid();
    task inner = ^{
      return value;
    };
    task outer = Block_copy(^{
      return (long)inner;
    });
    CHECK(outer() != (long)inner && ((task)outer())() == value);
    Block_release(outer);
}

SCENARIO(block_in_a_block_variable_is_not_copied)
{
    long value = getpid();
    __block task held = ^{
      return value;
    };
    task before = held;
    task outer = Block_copy(^{
      return (long)held;
    });
    CHECK(outer() == (long)before && !has_heap_flag(held));
    Block_release(outer);
}

/* Debian's runtime has no callbacks, so there is nothing to count. */
void _Block_use_RR2(const void *callbacks) __attribute__((weak));
static int references;

static void retain(const void *object)
{
    references++;
}
static void release(const void *object)
{
    references--;
}
static void destruct(const void *block) {}

SCENARIO(object_is_retained_by_a_block_but_not_by_a_cell)
{
    struct {
        size_t size;
        void (*functions[3])(const void *);
    } callbacks = {sizeof callbacks, {retain, release, destruct}};
    if (!_Block_use_RR2)
        return;
    _Block_use_RR2(&callbacks);
    object_ref captured = (object_ref)&references;
    __block object_ref in_cell = captured;
    task by_cell = Block_copy(^{
      return (long)in_cell;
    });
    CHECK(references == 0 && by_cell() == (long)captured);
    task by_value = Block_copy(^{
      return (long)captured;
    });
    CHECK(references == 1);
    Block_release(by_value);
    Block_release(by_cell);
    CHECK(references == 0);
}

SCENARIO(copy_keeps_the_type_and_accepts_commas)
{
    int factor = 2;
    __auto_type scale = Block_copy(^(double x, double y) {
      double a = x, b = y;
      return (a + b) * factor;
    });
    CHECK(scale(0.25, 0.5) == 1.5);
    Block_release(scale);
}
