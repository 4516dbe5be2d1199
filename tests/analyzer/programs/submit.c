// Submits blocks through a wrapper that the optimizer turns into a jump.
// A marker must stay on the line of its statement.
// clang-format off
#include <dispatch/dispatch.h>

__attribute__((noinline)) void submit(dispatch_queue_t queue, dispatch_block_t work)
{
    dispatch_async(queue, work); // @async
}

int main(int argc, char **argv)
{
    __block long sum = 0;
    dispatch_queue_t queue = dispatch_queue_create(argv[0], DISPATCH_QUEUE_SERIAL);
    for (int i = 0; i < 1000 * argc; i++)
        submit(queue, ^{ sum += i; });
    dispatch_sync(queue, ^{});
    dispatch_release(queue);
    return sum == 0;
}
