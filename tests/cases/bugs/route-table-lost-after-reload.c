// A reload drops a hash table so large that malloc gave it a mapping of its own, with a hundred handlers in it.
// expect: leak=100
#include <Block.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum { BUCKETS = 1 << 18, ROUTES = 100 };
typedef int (^handler_t)(void);
handler_t *routes;

static unsigned bucket_of(unsigned route) { return route * 2654435761u % BUCKETS; }

static NOINLINE void load_routes(int generation) {
    routes = calloc(BUCKETS, sizeof *routes);
    for (int route = 0; route < ROUTES; route++)
        routes[bucket_of(route)] = Block_copy(^{ return generation * 1000 + route; }); // here
}

int main(void) {
    for (int generation = 1; generation <= 2; generation++) {
        load_routes(generation);
        printf("route 7 answers %d\n", routes[bucket_of(7)]());
    }
    return 0;
}
