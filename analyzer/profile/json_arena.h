/* analyzer/profile/json_arena.h: memory for a JSON tree that is freed all at once. A profile with
 * many leaks is millions of small values, and malloc would take as long as parsing them.
 * jansson has one allocator, so no value may cross the start or the end of an arena's life. */
#pragma once

void bp_json_arena_begin(void);

/* Frees every value made since. */
void bp_json_arena_end(void);
