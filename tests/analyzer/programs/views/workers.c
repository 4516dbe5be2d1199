/* Loses blocks through one line, which one of two literals reaches. Usage: workers COUNT [kill] */
#include <Block.h>
#include <signal.h>
#include <stdlib.h>

int (^volatile slot)(void);

static void lose(int (^work)(void))
{
    slot = Block_copy(work);
    slot = NULL;
}

static void many(int i)
{
    lose(^{
      return i;
    });
}

static void few(int i)
{
    lose(^{
      return -i;
    });
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 0;
    for (int i = 0; i < count; i++)
        (count > 10 ? many : few)(i);
    return argc > 2 ? raise(SIGKILL) : 0;
}
