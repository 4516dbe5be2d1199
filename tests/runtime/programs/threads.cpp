// Races on every shared path. Run as it is, and with the runtime built for ThreadSanitizer.
#include "scenarios.h"

#include <Block_private.h>
#include <atomic>
#include <mutex>
#include <sched.h>
#include <vector>

enum { THREADS = 4 };

static std::atomic<long> alive, copied;

struct Counted {
    long value = 1;
    Counted()
    {
        alive++;
    }
    Counted(const Counted &other) : value(other.value)
    {
        alive++;
        if (copied++ % 2)
            sched_yield(); // lets a racer in, even on one processor
    }
    ~Counted()
    {
        alive--;
    }
};

static void in_parallel(void (^body)(long thread))
{
    task bodies[THREADS];
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        threads[i] = start_thread(0, bodies[i] = Block_copy(^{
                                       return body(i), 0L;
                                     }));
    for (long i = 0; i < THREADS; i++) {
        join_thread(threads[i]);
        Block_release(bodies[i]);
    }
}

SCENARIO(racing_first_copy_runs_keep_once)
{
    enum { ROUNDS = 2000 };
    static pthread_barrier_t barrier;
    static task offered, copies[THREADS];
    pthread_barrier_init(&barrier, nullptr, THREADS);
    copied = 0;
    in_parallel(^(long thread) {
      for (int round = 0; round < ROUNDS; round++) {
          __block Counted with_helpers;
          __block long plain = 0;
          task own = ^{
            return (long)&with_helpers * 3 + (long)&plain;
          };
          if (thread == 0)
              offered = own;
          pthread_barrier_wait(&barrier);
          copies[thread] = Block_copy(offered);
          pthread_barrier_wait(&barrier);
          CHECK(copies[thread]() == offered());
          Block_release(copies[thread]);
          pthread_barrier_wait(&barrier);
      }
    });
    CHECK(copied == ROUNDS && alive == 0);
}

SCENARIO(shared_references_balance)
{
    {
        __block Counted variable;
        task shared = Block_copy(^{
          return variable.value;
        });
        in_parallel(^(long thread) {
          for (int i = 0; i < 50000; i++)
              Block_release(Block_copy(^{
                return shared() + variable.value + thread;
              }));
        });
        Block_release(shared);
    }
    CHECK(alive == 0);
}

// Bursts that overflow the depot, released by whichever thread comes next.
SCENARIO(blocks_change_threads_in_bursts)
{
    static std::mutex lock;
    static std::vector<task> passed;
    auto release_all = [](const std::vector<task> &blocks) {
        for (size_t i = 0; i < blocks.size(); i++) {
            CHECK(blocks[i]() == (long)i);
            Block_release(blocks[i]);
        }
    };
    in_parallel(^(long thread) {
      for (long round = 0; round < 12; round++) {
          std::vector<task> blocks;
          for (long i = 0; i < 10L << (round + thread) % 13; i++)
              blocks.push_back(copy_returning(i));
          lock.lock();
          blocks.swap(passed);
          lock.unlock();
          release_all(blocks);
      }
    });
    release_all(passed);
}

static std::mutex weak_lock;
static task weak_block;

static void clear_weak_reference(const void *block)
{
    std::lock_guard<std::mutex> guard(weak_lock);
    if (block == (void *)weak_block) {
        CHECK(_Block_isDeallocating(block) && !_Block_tryRetain(block));
        weak_block = nullptr;
    }
}

static void use_weak_reference()
{
    weak_lock.lock();
    task block = _Block_tryRetain(weak_block) ? weak_block : task();
    weak_lock.unlock();
    CHECK(!block || (block() == 42 && !_Block_isDeallocating(block)));
    Block_release(block);
}

SCENARIO(try_retain_races_with_the_last_release)
{
    Block_callbacks_RR callbacks = {sizeof callbacks, nullptr, nullptr, clear_weak_reference};
    _Block_use_RR2(&callbacks);
    in_parallel(^(long) {
      for (int i = 0; i < 30000; i++) {
          task block = copy_returning(42);
          weak_lock.lock();
          weak_block = block;
          weak_lock.unlock();
          Block_release(block);
          use_weak_reference();
      }
    });
    CHECK(!weak_block);
}
