/* analyzer/image/outside_state.h: the state that a scan of another process adds to. It starts as a
 * copy of that process's own, or else empty and with the caveat that it was not profiled. */
#pragma once
#include "analyzer/image/outside_image.h"
#include "preload/graph/scan.h"

struct bp_outside_state {
    struct bp_records records;
    struct bp_outside_image *outside;
    char *bytes; /* as in a state file; free it with g_free() */
    size_t capacity;
};

void bp_outside_state_open(struct bp_outside_state *state, struct bp_outside_image *outside);
