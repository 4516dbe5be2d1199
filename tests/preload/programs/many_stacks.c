// Copies a block at 65,536 different stacks.
#include <Block.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE long copy(long value)
{
    long (^block)(void) = Block_copy(^{ return value; });
    long result = block();
    Block_release(block);
    return result + 1;
}

static long (*const turns[2])(int levels, long path);

static NOINLINE long left(int levels, long path)
{
    return 1 + (levels ? turns[path % 2](levels - 1, path / 2) : copy(path));
}

static NOINLINE long right(int levels, long path)
{
    return 2 + (levels ? turns[path % 2](levels - 1, path / 2) : copy(path));
}

static long (*const turns[2])(int, long) = {left, right};

int main(void)
{
    long sum = 0;
    for (long path = 0; path < 1 << 16; path++)
        sum += left(16, path);
    return sum == 0;
}
