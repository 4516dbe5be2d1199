// Reads from a shell pipeline that runs this program again, and writes to another, copying a block for each line.
// expect: clean
// copies: 27
#include "copy_blocks.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc > 1) {
        for (int line = 1; line <= 6; line++) printf("%ld\n", copy_blocks(line));
        return 0;
    }
    setenv("SELF", argv[0], 1);
    FILE *from = popen("\"$SELF\" child | sort -rn", "r"), *to = popen("cat; exit 4", "w");
    for (long value; fscanf(from, "%ld", &value) == 1;) fprintf(to, "%ld\n", value + copy_blocks(1));
    int reader = pclose(from), writer = pclose(to);
    printf("statuses %d %d\n", reader, writer);
    return 0;
}
