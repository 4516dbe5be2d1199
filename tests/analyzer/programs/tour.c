// One small function for each kind of finding; the arguments name those to run.
// Tests find a line by its "@" marker.
// A marker must stay on the line of its statement.
// clang-format off
#include <Block.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

typedef int (^task)(void);
static task kept;
static volatile int seed = 1;

static NOINLINE int run_copy(task work)
{
    task copy = Block_copy(work); // @copy
    int result = copy();
    Block_release(copy);
    return result;
}

static inline __attribute__((always_inline)) int run_inlined(task work)
{
    return run_copy(work) + 1; // @inlined
}

static NOINLINE void churn(void)
{
    for (int i = 0; i < 100 * seed; i++)
        seed *= run_inlined(^{ return i; }) > 0; // @churn
}

struct request {
    int id;
    char body[4000];
};

static NOINLINE void large(void)
{
    struct request request = {.id = seed};
    __block long total = 0;
    const char *label = seed ? "large" : "";
    task inner = ^{ return (int)++total; }; // @inner
    task outer = Block_copy(^{ return inner() + request.id + label[0] + (int)total; }); // @large
    for (int i = 0; i < 500 * seed; i++)
        outer();
    Block_release(outer);
}

static NOINLINE void leak(void)
{
    for (int i = 0; i < 3 * seed; i++) {
        task held = ^{ return i; }; // @held
        kept = Block_copy(^{ return held(); }); // @leak
    }
    kept = NULL;
}

static NOINLINE void cycle(void)
{
    int limit = seed;
    __block task again;
    again = Block_copy(^{ return limit > 1 ? again() : 0; }); // @cycle
    again();
}

static NOINLINE void reachable(void)
{
    static task volatile forever;
    int value = seed;
    forever = Block_copy(^{ return value; }); // @reachable
}

static NOINLINE void keep(task work)
{
    kept = work;
    seed *= work() > 0;
}

static NOINLINE void keep_uncopied(void)
{
    volatile char room[512] = {0};
    int value = seed + room[0];
    keep(^{ return value; }); // @escaped
}

// The dead frame lies deep, where nothing overwrites it.
static NOINLINE void from_deep_frame(void (*function)(void))
{
    volatile char room[32768];
    room[0] = 0;
    function();
    seed += room[0];
}

static NOINLINE void escape(void)
{
    from_deep_frame(keep_uncopied);
    for (int i = 0; i < 1000 * seed; i++)
        kept(); // @escape
    kept(); // @escape-again
    kept = NULL;
}

static NOINLINE void drop(task work)
{
    Block_release(work); // @tail-release
}

static NOINLINE void late(void)
{
    int value = seed;
    task copy = Block_copy(^{ return value; }); // @late-copy
    drop(copy); // @drop
    copy(); // @late-use
    Block_release(copy); // @over-release
    seed = 1;
}

static NOINLINE void stack_release(void)
{
    int value = seed;
    Block_release(^{ return value; }); // @stack-release
    seed = 1;
}

struct cursor {
    long index;
    int *items[2];
};

static NOINLINE void capture_pointer(void)
{
    int local = seed;
    struct cursor cursor = {0, {NULL, &local}};
    kept = Block_copy(^{ return cursor.items[1] != NULL; }); // @dangling
}

static NOINLINE void capture_look_alikes(void)
{
    int local = seed;
    uintptr_t number = (uintptr_t)&local;
    union { int *pointer; long bits; } either = {&local};
    kept = Block_copy(^{ return number != 0 && either.bits != 0; });
}

static NOINLINE void invoke_after(void (*capture)(void))
{
    from_deep_frame(capture);
    kept();
    Block_release(kept);
    kept = NULL;
}

static void dangling(void) { invoke_after(capture_pointer); }
static void look_alikes(void) { invoke_after(capture_look_alikes); }

// Says so in the file "ready", then waits to be signalled.
static void wait_for_signal(void)
{
    FILE *ready = fopen("ready.new", "w");
    fprintf(ready, "%d", getpid());
    fclose(ready);
    rename("ready.new", "ready");
    sleep(30);
}

static void fail(void) { exit(7); }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } stops[] = {
        {"churn", churn}, {"large", large}, {"leak", leak}, {"cycle", cycle},
        {"reachable", reachable}, {"escape", escape}, {"late", late},
        {"stack-release", stack_release}, {"dangling", dangling}, {"look-alikes", look_alikes},
        {"wait", wait_for_signal}, {"fail", fail},
    };
    for (int i = 1; i < argc; i++) {
        for (size_t stop = 0; stop < sizeof stops / sizeof *stops; stop++) {
            if (strcmp(argv[i], stops[stop].name) == 0)
                stops[stop].run(); // @main
        }
    }
    return 0;
}
