// A sort routine releases the comparator that it was only lent, which is a stack block.
// expect: stack-release
#include <Block.h>
#include <stdio.h>

static __attribute__((noinline)) void sort(int *values, int count, int (^before)(int, int)) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && before(values[j], values[j - 1]); j--) {
            int moved = values[j];
            values[j] = values[j - 1];
            values[j - 1] = moved;
        }
    Block_release(before); // here
}

int main(int argc, char **argv) {
    int values[] = {3, 1, 2}, descending = argc > 1;
    sort(values, 3, ^(int a, int b) { return descending ? a > b : a < b; }); // here
    printf("%d %d %d\n", values[0], values[1], values[2]);
    return 0;
}
