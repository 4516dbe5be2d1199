/* One copy at each of 16,384 stacks. */
#include <Block.h>

volatile long sink;

static void descend(int depth);

static void left(int depth)
{
    descend(depth - 1);
}

static void right(int depth)
{
    descend(depth - 1);
}

static void descend(int depth)
{
    if (depth == 0) {
        Block_release(Block_copy(^{
          sink += depth;
        }));
        return;
    }
    left(depth);
    right(depth);
}

int main(void)
{
    descend(14);
    return 0;
}
