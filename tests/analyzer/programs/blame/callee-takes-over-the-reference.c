// A reference is handed to a list that frees it. A copy made for the log, just before, is not.
#include "handler.h"

struct node { handler_t run; struct node *next; } *head;

void list_adopt(handler_t owned) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){owned, head};
    head = node;
}

void list_free(void) {
    for (struct node *node; (node = head); free(node)) {
        head = node->next;
        Block_release(node->run);
    }
}

void log_step(handler_t step) {
    handler_t shown = Block_copy(step); // likeliest
    printf("%p\n", (void *)shown);
}

int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) {
        handler_t step = Block_copy(PRINTING(i));
        if (i == 1) log_step(step);
        list_adopt(step);
    }
    list_free();
}
