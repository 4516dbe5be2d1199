/* Three call sites, whose counts the arguments set. Usage: shop BROWSES ORDERS LEAKS [TEXT...] */
#include <Block.h>
#include <stdlib.h>

typedef void (^task)(void);

struct basket {
    long items[12];
};

volatile long sink;

static void browse(long page)
{
    task view = Block_copy(^{
      sink += page;
    }); /* 40 bytes */
    view();
    Block_release(view);
}

static void order(long item)
{
    struct basket basket = {{item}};
    task pay = Block_copy(^{
      sink += basket.items[0];
    }); /* 128 bytes */
    pay();
    Block_release(pay);
}

static void refund(long item)
{
    task notify = Block_copy(^{
      sink -= item;
    }); /* 40 bytes */
    notify();
}

static void repeat(void (*step)(long), const char *times)
{
    for (long i = 0; i < atol(times); i++)
        step(i);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    repeat(refund, argv[3]);
    repeat(order, argv[2]);
    repeat(browse, argv[1]);
    return 0;
}
