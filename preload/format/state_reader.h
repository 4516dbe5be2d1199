/* preload/format/state_reader.h: turns the tallies in a state file into a profile.
 * The profiled process calls this at its end; the analyzer, when the process never got that far.
 * Trust:  none. A damaged file gives an error. Pass a copy, not a mapping, of a file in use.
 * Memory: all of it comes from jansson's allocator. */
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

bool bp_is_state(const void *bytes, size_t size);

/* Returns the profile, or NULL with a constant sentence in `*cause`. `bytes` is 16-byte aligned. */
json_t *bp_state_to_profile(const void *bytes, size_t size, const char **cause);

/* A JSON string of any bytes: what is not UTF-8 is spelled as \xNN. */
json_t *bp_json_text(const char *bytes, size_t size);
