/* analyzer/symbols/module_symbols.h: looks up all that a profile needs from one binary. */
#pragma once
#include "analyzer/symbols/symbolize.h"

struct bp_indexes {
    int32_t *items;
    size_t count;
};

struct bp_module_work {
    struct bp_indexes frames;   /* to be given places */
    struct bp_indexes literals; /* whose function is in the module */
    struct bp_indexes misuses;  /* dangling captures of those literals, still to be judged */
};

/* Leaves the frames alone if the binary is not found. Returns the modification time of the debug
 * information that was used, or 0. */
int64_t bp_read_module_symbols(struct bp_profile *profile, struct bp_module *module,
                               const struct bp_module_work *work,
                               const struct bp_symbol_options *options);
