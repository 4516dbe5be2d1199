/* The runtime before and after main, across fork, and in signal handlers. */
#include "scenarios.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>

/* Enough to go through the shared parts of the pool. */
static long churn(long count)
{
    task head = copy_returning(0);
    for (long i = 1; i <= count; i++) {
        task next = head;
        head = Block_copy(^{
          return next ? i : 0;
        });
        CHECK(head() == i);
        Block_release(next);
    }
    Block_release(head);
    return 0;
}

static task made_early;

static void churn_in_fork_handler(void)
{
    churn(300);
}

static void before_any_constructor(void)
{
    /* Registered before the runtime's own, these run while it holds its lock. */
    pthread_atfork(churn_in_fork_handler, churn_in_fork_handler, churn_in_fork_handler);
    made_early = copy_returning(9);
}
__attribute__((section(".preinit_array"),
               used)) static void (*early)(void) = before_any_constructor;

__attribute__((destructor(101))) static void after_main(void)
{
    churn(1000);
    Block_release(made_early);
}

SCENARIO(blocks_work_before_and_after_main)
{
    CHECK(made_early() == 9);
}

SCENARIO(fork_while_other_threads_copy)
{
    static atomic_bool done;
    pthread_t busy = start_thread(0, ^{
      while (!done)
          churn(30000);
      return 0L;
    });
    for (int i = 0; i < 50; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(20);
            _exit(churn(30000));
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    done = 1;
    join_thread(busy);
}

static volatile sig_atomic_t signals;

static void on_timer(int number)
{
    churn(5);
    signals++;
}

SCENARIO(signal_handlers_interrupt_copies)
{
    signal(SIGALRM, on_timer);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    while (signals < 1500)
        churn(30000);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}
