// A function promises that its block will not escape, then keeps it; Block_copy of a noescape block copies nothing.
// expect: stack-escape
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

typedef int (^predicate_t)(int);
predicate_t last_search;

static NOINLINE int find_first(__attribute__((noescape)) predicate_t matches) {
    last_search = Block_copy(matches);
    int row = 0;
    while (!matches(row)) row++;
    return row;
}

static NOINLINE void search(const char *query) {
    int minimum = atoi(query);
    printf("found row %d\n", find_first(^(int row) { return row >= minimum; })); // here
}

static NOINLINE void read_query(int minimum) {
    char query[16384];
    snprintf(query, sizeof query, "%d", minimum);
    search(query);
}

int main(int argc, char **argv) {
    read_query(argc + 4);
    int again = last_search(9); // here
    printf("row 9 matches: %d\n", again);
    return 0;
}
