// A getter returns its own reference. One caller releases it and another does not.
#include "handler.h"

handler_t table[2];

void table_set(int key, handler_t value) { table[key] = Block_copy(value); }

handler_t lookup(int key) {
    handler_t found = Block_copy(table[key]); // suspect
    putchar('.');
    return found;
}

void table_clear(void) {
    for (int key = 0; key < 2; key++) {
        Block_release(table[key]);
        table[key] = NULL;
    }
}

int main(int argc, char **argv) {
    for (int key = 0; key < 2; key++) table_set(key, PRINTING(key));
    handler_t first = lookup(0);
    first();
    Block_release(first);
    lookup(1)();
    table_clear();
}
