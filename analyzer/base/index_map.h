/* analyzer/base/index_map.h: gives each distinct 64-bit key an index into some array.
 * The map is a GHashTable, so g_autoptr(GHashTable) frees it. */
#pragma once
#include <glib.h>
#include <stdint.h>

GHashTable *bp_index_map_new(void);

/* Returns the index that `key` has. A new key gets `next`. */
int32_t bp_index_map_intern(GHashTable *map, uint64_t key, size_t next);

/* The same for keys that are text; these maps keep their own copies. */
GHashTable *bp_text_map_new(void);
int32_t bp_text_map_intern(GHashTable *map, const char *key, size_t next);
int32_t bp_text_map_find(GHashTable *map, const char *key); /* -1 for an unknown key */

static inline uint64_t bp_pair(int32_t high, int32_t low)
{
    return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}
