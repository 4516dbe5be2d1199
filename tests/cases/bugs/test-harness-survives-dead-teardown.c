// A test harness calls a teardown block whose frame has been overwritten, catches the crash in its own handler and carries on.
// expect: stack-escape
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static sigjmp_buf after_crash;
void (^teardown)(void);

static void on_crash(int signal) { siglongjmp(after_crash, signal); }

static NOINLINE void set_teardown(void (^block)(void)) {
    teardown = block;
    puts("teardown registered");
}

static NOINLINE void set_up(int fixture) {
    set_teardown(^{ printf("fixture %d removed\n", fixture); }); // here
}

static NOINLINE void test_body(void) {
    char sample[4096];
    memset(sample, 'x', sizeof sample - 1);
    sample[sizeof sample - 1] = '\0';
    printf("%.8s\n", sample);
}

int main(int argc, char **argv) {
    signal(SIGSEGV, on_crash);
    signal(SIGBUS, on_crash);
    if (sigsetjmp(after_crash, 1) == 0) {
        set_up(argc);
        test_body();
        teardown(); // here
        puts("passed");
    } else {
        puts("crashed");
    }
    return 0;
}
