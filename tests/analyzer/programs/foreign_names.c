// Its functions have the names that Swift and Rust would give them.
#include <Block.h>

#define FRAME __attribute__((noinline, disable_tail_calls))

FRAME void swift(int value) __asm__("$s4main5greetyyF");
FRAME void rust(int value) __asm__("_RNvCs1234_5hello4work");

void swift(int value)
{
    Block_release(Block_copy(^{
      return value;
    }));
}

void rust(int value)
{
    swift(value);
}

int main(int argc, char **argv)
{
    rust(argc + !argv);
    return 0;
}
