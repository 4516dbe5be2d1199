// Copies a block at each leaf of a tree of calls, twice round if there is an argument. Then prints
// how many KiB of mapped files are resident.
#include <Block.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE long copy(long value)
{
    long (^block)(void) = Block_copy(^{ return value; });
    long result = block();
    Block_release(block);
    return result + 1;
}

static NOINLINE long descend(int levels)
{
    return levels ? 3 * descend(levels - 1) + descend(levels - 1) % 5 : copy(1) + 1;
}

static long resident_kib(const char *format)
{
    long kib = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        sscanf(line, format, &kib);
    fclose(status);
    return kib;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int round = 0; round < argc; round++)
        descend(17);
    printf("%ld\n", resident_kib("RssFile: %ld") + resident_kib("RssShmem: %ld"));
}
