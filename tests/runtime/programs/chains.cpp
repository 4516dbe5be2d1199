// Long chains through each kind of link, and the order of destruction in short ones.
#include "scenarios.h"

#include <memory>
#include <ucontext.h>
#include <vector>

enum { LONG_CHAIN = 200000, SMALL_STACK = 16 << 10 };

static long alive;
static std::vector<long> *destroyed;

struct Owner {
    task block;
    long name;
    Owner(task held, long number = -1) : block(Block_copy(held)), name(number)
    {
        alive++;
    }
    Owner(const Owner &other) : Owner(other.block, other.name) {}
    ~Owner()
    {
        Block_release(block);
        alive--;
        if (destroyed)
            destroyed->push_back(name);
    }
};

static task link_by_capture(task next, long name)
{
    Owner owner(next, name);
    return Block_copy(^{
      return owner.name;
    });
}

static task link_by_cell(task next, long name)
{
    __block Owner owner(next, name);
    return Block_copy(^{
      return owner.name;
    });
}

static task link_by_shared_pointer(task next, long name)
{
    auto owner = std::make_shared<Owner>(next, name);
    return Block_copy(^{
      return owner->name;
    });
}

static task link_with_side_branch(task next, long name)
{
    Owner side(nullptr);
    task branch = ^{
      return side.name;
    };
    return Block_copy(^{
      return next() + branch() + name;
    });
}

static task make_chain(task (*link)(task, long), long length)
{
    task head = nullptr;
    for (long i = 0; i < length; i++) {
        task next = head;
        head = link(next, i);
        Block_release(next);
    }
    return head;
}

static long release_every_kind_of_chain()
{
    for (auto link :
         {link_by_capture, link_by_cell, link_by_shared_pointer, link_with_side_branch}) {
        task head = make_chain(link, LONG_CHAIN);
        CHECK(alive == LONG_CHAIN);
        Block_release(head);
        CHECK(alive == 0);
    }
    return 0;
}

SCENARIO(long_chains_on_the_main_stack)
{
    release_every_kind_of_chain();
}

SCENARIO(long_chains_on_the_smallest_thread_stack)
{
    join_thread(start_thread(PTHREAD_STACK_MIN, ^{
      return release_every_kind_of_chain();
    }));
}

SCENARIO(long_chains_on_a_coroutine_stack)
{
    static char memory[4 * SMALL_STACK];
    const size_t fence_size = sizeof memory - SMALL_STACK;
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = {memory + fence_size, 0, SMALL_STACK};
    coroutine.uc_link = &caller;
    makecontext(
        &coroutine, [] { release_every_kind_of_chain(); }, 0);
    swapcontext(&caller, &coroutine);
    for (size_t i = 0; i < fence_size; i++)
        CHECK(memory[i] == 0);
}

// Each owner notes its name after releasing the next, so depth first means innermost first.
static long expect_innermost_first(long length)
{
    task head = make_chain(link_by_capture, length);
    std::vector<long> order;
    destroyed = &order;
    Block_release(head);
    destroyed = nullptr;
    CHECK((long)order.size() == length);
    for (long i = 0; i < length; i++)
        CHECK(order[i] == i);
    return 0;
}

SCENARIO(ordinary_depths_are_destroyed_depth_first)
{
    expect_innermost_first(100);
    join_thread(start_thread(0, ^{
      return expect_innermost_first(100);
    }));
    join_thread(start_thread(PTHREAD_STACK_MIN, ^{
      return expect_innermost_first(10);
    }));
}

SCENARIO(variable_whose_constructor_copies_a_block_that_uses_it)
{
    __block Owner owner(nullptr, 5);
    task reader = ^{
      return owner.name;
    };
    owner.block = reader;
    task heap = Block_copy(reader);
    owner.name = 6;
    CHECK(owner.block != reader && owner.block() == 6 && heap() == 6);
    Block_release(heap);
    Block_release(owner.block);
    owner.block = nullptr;
}
