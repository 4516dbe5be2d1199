/* preload/base/map.h: a hash table from a non-zero word to a word. A missing key reads as 0.
 * Threads: one writer. Others may read at the same time only if `shared` is set. They then see what
 *          was written before a value was put, but may miss a key while the table grows.
 * Failure: without memory to grow, a new key is not stored. */
#pragma once
#include "preload/arch/cpu.h"

/* Tables use this hash in place of the pair itself: among a million keys, the chance that any two
 * collide is below one in ten million. */
BP_INLINE uint64_t bp_mix(uint64_t a, uint64_t b)
{
    return bp_fold_product(a ^ 0x9e3779b97f4a7c15, b ^ 0xc2b2ae3d27d4eb4f);
}

struct bp_map_entry {
    uint64_t key, value;
};

struct bp_map { /* all zero is empty */
    struct bp_map_entry *entries;
    uint32_t mask, count;
    bool shared; /* outgrown storage is kept, since a reader may be inside it */
};

BP_INLINE uint32_t bp_map_home(uint64_t key)
{
    return (uint32_t)(key * 0x9e3779b97f4a7c15 >> 32);
}

BP_INLINE uint64_t bp_map_get(const struct bp_map *map, uint64_t key)
{
    uint32_t mask = bp_load(map->mask); /* first: it is never too wide for the entries */
    if (bp_unlikely(!mask))
        return 0;
    const struct bp_map_entry *entries = bp_load(map->entries);
    for (uint32_t at = bp_map_home(key);; at++) {
        uint64_t found = bp_load(entries[at & mask].key);
        if (bp_likely(found == key))
            return bp_load(entries[at & mask].value);
        if (!found)
            return 0;
    }
}

/* For a table of one thread's, when the key is likely there but hard to guess. It picks between the
 * first two places without a branch, which would often be mispredicted, and late. */
BP_INLINE void *bp_map_pointer_to_any(const struct bp_map *map, uint64_t key)
{
    if (bp_unlikely(!map->mask))
        return NULL;
    uint32_t home = bp_map_home(key);
    const struct bp_map_entry *entry =
        &map->entries[(home + (map->entries[home & map->mask].key != key)) & map->mask];
    return (void *)(bp_likely(entry->key == key) ? entry->value : bp_map_get(map, key));
}

BP_INLINE void *bp_map_pointer(const struct bp_map *map, uint64_t key)
{
    return (void *)bp_map_get(map, key);
}

/* Goes exclusive only to grow. */
bool bp_map_put(struct bp_map *map, uint64_t key, uint64_t value);

/* Call these exclusively. */
void bp_map_free(struct bp_map *map);
void bp_map_forget(struct bp_map *map, struct bp_range keys);
