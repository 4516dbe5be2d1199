#include "preload/base/map.h"
#include "preload/base/exclusive.h"
#include "preload/base/memory.h"

enum { FIRST_SIZE = 128, SPARSE_UNTIL = 1 << 16 };

static struct bp_map_entry *place_for(struct bp_map_entry *entries, uint32_t mask, uint64_t key)
{
    uint32_t at = bp_map_home(key);
    while (entries[at & mask].key && entries[at & mask].key != key)
        at++;
    return &entries[at & mask];
}

/* A second probe is a mispredicted branch, so small tables stay a quarter full. */
static bool is_full(const struct bp_map *map)
{
    return map->count >= (map->mask < SPARSE_UNTIL ? map->mask / 4 : map->mask / 2);
}

static void grow(void *argument)
{
    struct bp_map *map = argument;
    size_t old_size = map->mask ? (size_t)map->mask + 1 : 0;
    size_t size = old_size ? old_size * 2 : FIRST_SIZE;
    struct bp_map_entry *old = map->entries;
    struct bp_map_entry *entries =
        size <= UINT32_MAX ? bp_memory_map(size * sizeof *entries) : NULL;
    if (!entries)
        return;
    map->count = 0;
    for (size_t i = 0; i < old_size; i++) {
        if (old[i].value) {
            *place_for(entries, (uint32_t)size - 1, old[i].key) = old[i];
            map->count++;
        }
    }
    bp_store(map->entries, entries);
    bp_store(map->mask, (uint32_t)size - 1);
    if (!map->shared)
        bp_memory_unmap(old);
}

bool bp_map_put(struct bp_map *map, uint64_t key, uint64_t value)
{
    if (is_full(map))
        bp_exclusively(grow, map);
    if (is_full(map))
        return false;
    struct bp_map_entry *entry = place_for(map->entries, map->mask, key);
    map->count += !entry->key;
    bp_store(entry->value, value); /* the key may be there already */
    bp_store(entry->key, key);
    return true;
}

void bp_map_free(struct bp_map *map)
{
    bp_memory_unmap(map->entries);
    map->entries = NULL;
    map->mask = map->count = 0;
}

void bp_map_forget(struct bp_map *map, struct bp_range keys)
{
    for (size_t i = 0; map->mask && i <= map->mask; i++)
        if (bp_within(&keys, map->entries[i].key))
            bp_poke(map->entries[i].value, 0);
}
