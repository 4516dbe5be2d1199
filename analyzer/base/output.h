/* analyzer/base/output.h: a file that appears whole or not at all.
 * It is written under another name and renamed, so a symbolic link in its place is replaced, never
 * followed. Devices and pipes are written directly. A path of NULL or "-" is standard output. */
#pragma once
#include "analyzer/base/error.h"

#include <stdio.h>

#define BP_TEMPORARY_PREFIX ".blockprof-"

enum bp_output_access { BP_OUTPUT_SHARED = 0666, BP_OUTPUT_PRIVATE = 0600 };

struct bp_output {
    FILE *stream;
    const char *path;
    char *temporary;
};

/* Says whether opening would work, and leaves nothing behind. Call it before long work. */
bool bp_output_check(const char *path, struct bp_error *err);

/* Fails if writing `path` would replace one of the inputs. */
bool bp_output_spares(const char *path, char *const *inputs, size_t count, struct bp_error *err);

/* `chosen` if it is not negative. Otherwise the index of the path's extension in the list, which
 * ends with NULL; or else 0. */
int bp_output_format(int chosen, const char *path, const char *const *extensions);

bool bp_is_standard_output(const char *path);

bool bp_output_open(struct bp_output *output, const char *path, enum bp_output_access access,
                    struct bp_error *err);

/* Reports any write that failed since opening; the old file then stays as it was. */
bool bp_output_close(struct bp_output *output, struct bp_error *err);

/* Closes without replacing the old file. */
void bp_output_discard(struct bp_output *output);

/* One that understands escape sequences. */
bool bp_is_capable_terminal(FILE *stream);
