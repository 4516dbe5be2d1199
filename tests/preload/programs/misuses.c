// Usage: misuses SCENARIO COUNT. Repeats one misuse COUNT times.
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME __attribute__((noinline, disable_tail_calls)) static

typedef long (^task)(void);
static task volatile kept;
static volatile long sink;

FRAME void keep(task block)
{
    kept = block;
    // A compiler that sees nobody read a literal before its frame ends may never fill it in.
    __asm__ volatile("" : : "r"(block) : "memory");
}
FRAME void make(long value)
{
    keep(^{
      return value + 1;
    });
}

FRAME void make_far_down(long value)
{
    char gap[16384];
    snprintf(gap, sizeof gap, "%ld", value);
    make(atol(gap));
}

FRAME void escape(long count)
{
    make_far_down(count);
    for (long i = 0; i < count; i++)
        sink += kept();
}

// The dead block lies right under the stack pointer, where a hook's frames would go.
FRAME void make_near(long value)
{
    char gap[64] = {0};
    __asm__ volatile("" : : "r"(gap) : "memory");
    make(value + gap[0]);
}

FRAME void underfoot(long count)
{
    make_near(count);
    for (long i = 0; i < count; i++)
        sink += kept();
}

FRAME void late_call(long count)
{
    task inner = ^{
      return count;
    };
    keep(Block_copy(^{
      return inner() + 1;
    }));
    Block_release(kept);
    for (long i = 0; i < count; i++)
        sink += kept();
}

FRAME void late_release(long count)
{
    keep(Block_copy(^{
      return count;
    }));
    for (long i = 0; i <= count; i++)
        Block_release(kept);
}

// Not a block at all: a live structure whose function pointer is where `invoke` would be.
struct job {
    long id, priority;
    void (*volatile run)(struct job *);
    long spare;
};
FRAME void run_job(struct job *job)
{
    job->run(job);
}

FRAME void bad_pointer(long count)
{
    struct job job = {count, count, NULL, 0};
    run_job(&job);
}

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    if (argc == 3 && strcmp(argv[1], #name) == 0)                                                  \
    name(atol(argv[2]))
    SCENARIO(escape);
    SCENARIO(underfoot);
    SCENARIO(late_call);
    SCENARIO(late_release);
    SCENARIO(bad_pointer);
    printf("%ld\n", sink);
}
