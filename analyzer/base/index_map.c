#include "analyzer/base/index_map.h"

G_STATIC_ASSERT(sizeof(gpointer) >= sizeof(uint64_t));

/* g_direct_hash() would drop the high half of a pair. */
static guint hash_key(gconstpointer key)
{
    return (guint)((GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

GHashTable *bp_index_map_new(void)
{
    return g_hash_table_new(hash_key, NULL);
}

/* Indexes are stored plus one, so that a missing key reads as -1. */
static int32_t find(GHashTable *map, gconstpointer key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(map, key)) - 1;
}

static int32_t insert(GHashTable *map, gpointer key, size_t index)
{
    g_hash_table_insert(map, key, GSIZE_TO_POINTER(index + 1));
    return (int32_t)index;
}

int32_t bp_index_map_intern(GHashTable *map, uint64_t key, size_t next)
{
    int32_t known = find(map, GSIZE_TO_POINTER(key));
    return known >= 0 ? known : insert(map, GSIZE_TO_POINTER(key), next);
}

GHashTable *bp_text_map_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

int32_t bp_text_map_find(GHashTable *map, const char *key)
{
    return find(map, key);
}

int32_t bp_text_map_intern(GHashTable *map, const char *key, size_t next)
{
    int32_t known = find(map, key);
    return known >= 0 ? known : insert(map, g_strdup(key), next);
}
