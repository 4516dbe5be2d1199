// The only pointer to a callback is the value of a POSIX timer that has not fired yet, which the kernel keeps.
// expect: clean
#include <Block.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

timer_t timers[3];

static __attribute__((noinline)) void remind(int number) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
    event.sigev_value.sival_ptr = Block_copy(^{ printf("reminder %d\n", number); });
    if (timer_create(CLOCK_MONOTONIC, &event, &timers[number]) == 0)
        timer_settime(timers[number], 0, &(struct itimerspec){.it_value.tv_sec = 3600}, NULL);
}

int main(void) {
    for (int i = 0; i < 3; i++) remind(i);
    puts("set");
}
