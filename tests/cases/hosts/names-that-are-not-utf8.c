// Runs a copy of itself whose file name, arguments and thread name are Latin-1, with quotes, escapes and a percent sign.
// expect: clean
// copies: 12
#define _GNU_SOURCE
#include "copy_blocks.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc > 1) {
        pthread_setname_np(pthread_self(), "f\xfchrung\xff");
        printf("%s: %ld\n", argv[1], copy_blocks(7));
        return 0;
    }
    const char *name = "./caf\xe9 \"%p\"\n\x1b[1m";
    unlink(name);
    int from = open(argv[0], O_RDONLY), to = open(name, O_WRONLY | O_CREAT | O_EXCL, 0700);
    while (sendfile(to, from, NULL, 1 << 20) > 0) continue;
    close(to);
    printf("launcher: %ld\n", copy_blocks(5));
    fflush(stdout);
    execl(name, name, "na\xefve \xc3", "\xed\xa0\x80", (char *)NULL);
    return 1;
}
