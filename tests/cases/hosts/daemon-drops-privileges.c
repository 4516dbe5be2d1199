// Sets a strict umask and, when run as root, becomes an unprivileged user who cannot write where it started, then keeps copying.
// expect: clean
// copies: 110
#include "copy_blocks.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

int main(void) {
    long sum = copy_blocks(10);
    umask(0777);
    if (geteuid() == 0 && (setgid(NOBODY) != 0 || setuid(NOBODY) != 0)) puts("still root");
    printf("sum %ld\n", sum + copy_blocks(100));
    return 0;
}
