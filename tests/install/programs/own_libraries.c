// Has a table by the name of one of Zydis's, as a program with another version of Zydis would, and
// fails if it can reach any library that only the profiler brought.
#define _GNU_SOURCE
#include <Block.h>
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char FILTERS_OPCODE[1 << 16] = {0};

static int count_reachable(struct dl_phdr_info *module, size_t size, void *count) {
    const char *name = strrchr(module->dlpi_name, '/');
    if (name && strncmp(name, "/blockprof-", 11) == 0) {
        printf("private %s\n", name + 11);
        *(int *)count += dlopen(name + 11, RTLD_NOW | RTLD_NOLOAD) != NULL;
    }
    return 0;
}

int main(int argc, char **argv) {
    int (^volatile block)(void) = Block_copy(^{ return argc - 1; });
    int reachable = block();
    Block_release(block);
    dl_iterate_phdr(count_reachable, &reachable);
    return reachable || getenv("LD_LIBRARY_PATH") || dlsym(RTLD_DEFAULT, "ZydisDecoderInit") ||
           dlsym(RTLD_DEFAULT, "_Unwind_Backtrace") || dlsym(RTLD_DEFAULT, "lzma_code");
}
