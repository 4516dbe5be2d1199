// A job and a router share each handler, and the router never gives its reference back.
// With an argument there is a third round, in which a new owner loses the handler instead.
#include <Block.h>

typedef void (^handler_t)(void);
static handler_t job, route, spy;
volatile int sink;

static void job_start(handler_t handler) { job = Block_copy(handler); }

static void job_cancel(void)
{
    handler_t cancelled = job;
    Block_release(cancelled);
}

static void route_add(handler_t handler) { route = Block_copy(handler); }

static void finish(handler_t done) { Block_release(done); }

int main(int argc, char **argv)
{
    for (int round = 0; round < 1 + argc; round++) {
        job_start(^{ sink = round; });
        route_add(job);
        if (round == 2)
            spy = Block_copy(job);
        if (round != 0)
            job_cancel();
        if (round != 1)
            finish(job);
        job = route = spy = 0;
    }
}
