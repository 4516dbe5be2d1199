// Loaded by plugin_host.c, which has neither Blocks nor an unwinder of its own.
#include <Block.h>

static int alive;
static bool armed;

struct Fragile {
    Fragile()
    {
        alive++;
    }
    Fragile(const Fragile &)
    {
        if (armed)
            throw 1;
        alive++;
    }
    ~Fragile()
    {
        alive--;
    }
};

// Returns the number of objects that a throwing copy left behind, or -1 if it did not throw.
extern "C" int leaked_by_a_throw()
{
    try {
        __block Fragile shared;
        Fragile own;
        long (^first)(void) = ^{
          return (long)&shared;
        };
        long (^second)(void) = ^{
          return (long)&own;
        };
        Block_release(Block_copy(first));
        armed = true;
        Block_release(Block_copy(^{
          return first() + second();
        }));
        return -1;
    } catch (int) {
        armed = false;
        return alive;
    }
}

extern "C" void *copy_plain_block(long value)
{
    return (void *)Block_copy(^{
      return value;
    });
}
