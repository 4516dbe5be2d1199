/* preload/format/json_writer.h: the one writer of profiles, for the preload and the analyzer.
 * It streams: it allocates nothing, and uses neither stdio nor the locale. */
#pragma once
#include "preload/format/schema.h"

struct bp_json_writer { /* too large for a stack; set the first two members, and zero the rest */
    bool (*write)(void *file, const void *bytes, size_t size);
    void *file;
    bool failed; /* `write` gave false, and was not called again */
    size_t used;
    char buffer[64 << 10];
};

/* False if writing failed, or the source has a fault. */
bool bp_write_json_profile(struct bp_json_writer *writer, struct bp_entry_source *source);
