// Does each thing that its arguments name, in order.
#include <Block.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef void (^action_t)(void);
action_t slot;

static void store(action_t action)
{
    slot = Block_copy(action);
}

static void clean(void)
{
    for (int i = 0; i < 10; i++) {
        store(^{
          printf("%d\n", i);
        });
        Block_release(slot);
    }
    slot = NULL;
}

static void keep(void)
{
    int pid = getpid();
    store(^{
      printf("%d\n", pid);
    });
}

static void vendor_leak(void)
{
    keep();
    slot = NULL;
}

static void own_leak(void)
{
    keep();
    slot = NULL;
}

static void cycle(void)
{
    __block action_t again;
    again = Block_copy(^{
      again();
    });
}

static void over_release(void)
{
    keep();
    Block_release(slot);
    Block_release(slot);
}

static void stack_release(void)
{
    int pid = getpid();
    Block_release(^{
      printf("%d\n", pid);
    });
}

static void fail(void)
{
    exit(7);
}

static void die(void)
{
    raise(SIGKILL);
}

static void leave_at_once(void)
{
    _exit(0);
}

static void exec_true(void)
{
    execlp("true", "true", (char *)NULL);
}

static void spawn_true(void)
{
    if (fork() == 0)
        exec_true();
    wait(NULL);
}

static void run_subject(void)
{
    execl("./subject", "subject", "clean", (char *)NULL);
}

// Says that it is ready, lets go of the test's pipes, and stays until the file "hold" is gone.
static void linger(void)
{
    puts("ready");
    close(STDERR_FILENO);
    fclose(stdout);
    for (int tries = 0; tries < 3000 && access("hold", F_OK) == 0; tries++)
        usleep(10000);
}

static const struct {
    const char *name;
    void (*run)(void);
} steps[] = {
    {"clean", clean},
    {"keep", keep},
    {"vendor-leak", vendor_leak},
    {"leak", own_leak},
    {"cycle", cycle},
    {"over-release", over_release},
    {"stack-release", stack_release},
    {"fail", fail},
    {"die", die},
    {"abort", abort},
    {"_exit", leave_at_once},
    {"exec", exec_true},
    {"spawn", spawn_true},
    {"linger", linger},
    {"run-subject", run_subject},
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
            if (strcmp(argv[i], steps[step].name) == 0)
                steps[step].run();
        }
    }
}
