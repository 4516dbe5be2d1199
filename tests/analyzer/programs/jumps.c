// A library whose functions end in jumps (-DLIBRARY), and a program that misuses it.
// A marker must stay on the line of its statement.
// clang-format off
#include <Block.h>

typedef int (^task)(void);
task hold(task work);
void discard(task work);
void discard_either(task work, int directly);

#ifdef LIBRARY
static volatile int events;

static __attribute__((noinline)) void drop(task work)
{
    events++;
    Block_release(work); // @second-jump
}

task hold(task work)
{
    task copy = Block_copy(work);
    events++;
    return copy;
}

void discard(task work)
{
    events++;
    drop(work); // @first-jump
}

void discard_either(task work, int directly)
{
    if (directly)
        Block_release(work);
    else
        drop(work);
}
#else
int main(int argc, char **argv)
{
    task work = ^{ return argc; };
    discard(work);
    task copy = hold(work);
    Block_release(copy);
    discard_either(copy, argc); // @either
    return !argv;
}
#endif
