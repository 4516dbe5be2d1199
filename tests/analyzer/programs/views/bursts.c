/* Holds a burst of blocks, frees it and idles. Usage: bursts DELAY_MS BLOCKS */
#include <Block.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAUSE_US = 300000 };

static int (^kept[200000])(void);

static void burst(int count, int held_us)
{
    for (int i = 0; i < count; i++)
        kept[i] = Block_copy(^{
          return i;
        });
    if (held_us)
        usleep(held_us);
    for (int i = 0; i < count; i++)
        Block_release(kept[i]);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    usleep(1000 * atoi(argv[1]));
    burst(atoi(argv[2]), PAUSE_US);
    usleep(PAUSE_US);
    burst(atoi(argv[2]) / 2, 0);
    usleep(PAUSE_US);
    return 0;
}
