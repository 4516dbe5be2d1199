/* tests/runtime/hand_made.h: blocks and cells built without a compiler's help, as bindings for
 * other languages build them, whose helpers count their calls. */
#pragma once

#include "runtime/include/Block_private.h"

enum { MOST_CAPTURES = 4 };

struct capture {
    const void *object;
    int kind; /* as for _Block_object_assign; zero if unused */
};

struct lifetime {
    int copies, disposals;
};

struct made_block {
    struct Block_layout header;
    struct lifetime *lifetime;
    struct capture captures[MOST_CAPTURES];
};

struct made_cell {
    struct Block_byref header;
    struct Block_byref_2 helpers;
    struct lifetime *lifetime;
    long value;
};

/* A stack block with helpers, and as yet no captures. */
struct made_block make_block(struct lifetime *lifetime);

/* A stack cell with helpers. */
void make_cell(struct made_cell *cell, struct lifetime *lifetime, long value);

/* The header of a stack block with no helpers. */
struct Block_layout make_header(void *descriptor);
