// Prints every construction and destruction in a seeded run of copies and releases.
#include <Block.h>
#include <cstdio>
#include <random>

typedef long (^task)(void);

struct Traced {
    static long next_name;
    long name = next_name++;
    Traced()
    {
        std::printf("make %ld\n", name);
    }
    Traced(const Traced &other)
    {
        std::printf("copy %ld to %ld\n", other.name, name);
    }
    ~Traced()
    {
        std::printf("destroy %ld\n", name);
    }
};
long Traced::next_name;

static task make(unsigned shape, task other)
{
    Traced captured;
    __block Traced shared;
    __block long calls = 0;
    task inner = ^{
      return shared.name + ++calls;
    };
    switch (shape % 5) {
    case 0:
        return Block_copy(other);
    case 1:
        return Block_copy(inner);
    case 2:
        return Block_copy(^{
          return captured.name + inner() + calls;
        });
    case 3:
        return Block_copy(^{
          return captured.name + (other ? other() : 0);
        });
    default:
        return nullptr;
    }
}

int main()
{
    std::mt19937 random(7);
    task slots[16] = {};
    for (int step = 0; step < 2000; step++) {
        task &slot = slots[random() % 16], other = slots[random() % 16];
        task made = make(random(), other);
        Block_release(slot);
        slot = made;
        std::printf("call %ld\n", made ? made() : -1);
    }
    for (task block : slots)
        Block_release(block);
}
