#include "analyzer/profile/leaks.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/place.h"

const struct bp_site *bp_leak_site(const struct bp_profile *profile, const struct bp_leak *leak)
{
    static const struct bp_site none = {.stack = BP_NONE, .literal = BP_NONE, .parent = BP_NONE};
    const struct bp_leak_member *member = leak->members;
    if (!leak->member_count)
        return &none;
    while (member->role == BP_ROLE_INDIRECT && member + 1 < leak->members + leak->member_count)
        member++;
    return &profile->sites[member->site];
}

/* Equal for leaks of one literal, in one process, that were copied by way of the same lines. */
static GBytes *lines_of(const struct bp_profile *profile, const struct bp_leak *leak)
{
    const struct bp_site *site = bp_leak_site(profile, leak);
    int32_t key[2 + BP_MAX_PLACES_PER_STACK], *end = key;
    *end++ = leak->process;
    *end++ = site->literal;
    struct bp_walk walk = bp_walk_stack(profile, site->stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));)
        *end++ = place->id;
    return g_bytes_new(key, (size_t)(end - key) * sizeof *key);
}

void bp_count_alike_leaks(struct bp_profile *profile)
{
    g_autoptr(GHashTable) first_with_lines =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree size_t *firsts = g_new(size_t, profile->leak_count);
    for (size_t i = 0; i < profile->leak_count; i++) {
        struct bp_leak *leak = &profile->leaks[i];
        g_autoptr(GBytes) key = leak->fate == BP_FATE_LOST ? lines_of(profile, leak) : NULL;
        const struct bp_leak *first = key ? g_hash_table_lookup(first_with_lines, key) : leak;
        if (!first)
            g_hash_table_insert(first_with_lines, g_steal_pointer(&key), leak);
        firsts[i] = first ? (size_t)(first - profile->leaks) : i;
        leak->alike_roots = 0;
        profile->leaks[firsts[i]].alike_roots += leak->roots;
    }
    for (size_t i = 0; i < profile->leak_count; i++)
        profile->leaks[i].alike_roots = profile->leaks[firsts[i]].alike_roots;
}
