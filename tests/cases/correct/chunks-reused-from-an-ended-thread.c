// Nodes reuse chunks that an ended thread had cached, and leave untouched the word where malloc marks a cached chunk.
// expect: clean
#include <Block.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 7 };
struct node { struct node *next; long spare; int (^value)(void); };
static void *volatile scratch[NODES];
struct node *list;

static void *free_scratch(void *unused) {
    for (int i = 0; i < NODES; i++) free(scratch[i]);
    return unused;
}

int main(void) {
    pthread_t thread;
    for (int i = 0; i < NODES; i++) scratch[i] = malloc(sizeof(struct node));
    pthread_create(&thread, NULL, free_scratch, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 2 * NODES; i++) {
        struct node *node = malloc(sizeof *node);
        node->value = Block_copy(^{ return i; });
        node->next = list;
        list = node;
    }
    printf("%d\n", list->value());
    return 0;
}
