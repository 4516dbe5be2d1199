/* analyzer/base/json_arena.h: fast, bounded memory for one large JSON document.
 * Between begin and end, jansson allocates from the arena. Ending frees every value made since,
 * with no json_decref(). Values made outside must not be changed or freed inside. Not nestable. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Allocation fails once `limit` bytes are in use. */
void bp_json_arena_begin(size_t limit);
bool bp_json_arena_ran_out(void);
void bp_json_arena_end(void);
