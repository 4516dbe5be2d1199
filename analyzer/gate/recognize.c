#include "analyzer/gate/recognize.h"

#define TRAIT(name) (1U << BP_TRAIT_##name)

enum {
    LINE = TRAIT(FILE) | TRAIT(FUNCTION) | TRAIT(SOURCE),
    BLOCK = TRAIT(BLOCK_FILE) | TRAIT(BLOCK_OWNER) | TRAIT(BLOCK_SOURCE),
    BINARY = TRAIT(MODULE) | TRAIT(SHAPE),
};

/* A way for two findings of one kind to be the same. Each member is a set of traits. */
struct likeness {
    unsigned equal;   /* the same in both, or unknown in both */
    unsigned known;   /* of those, the ones that must be known */
    unsigned missing; /* if any: it applies only when one side does not know this */
};

/* Closest first, so that a loose likeness never takes an entry from its true finding. */
static const struct likeness likenesses[] = {
    {LINE | BLOCK | BINARY | TRAIT(OFFSET), 0, 0},
    {LINE | BLOCK, TRAIT(FUNCTION), 0},
    {LINE, TRAIT(FUNCTION), 0},
    /* The function was renamed, or the optimizer hid its frame. */
    {BLOCK, BLOCK, 0},
    {TRAIT(FILE) | TRAIT(SOURCE) | TRAIT(SHAPE) | TRAIT(BLOCK_SOURCE), TRAIT(SOURCE), 0},
    /* One side lacks the source, the debug information or the symbols. */
    {TRAIT(FILE) | TRAIT(FUNCTION), TRAIT(FUNCTION), TRAIT(SOURCE)},
    {TRAIT(FUNCTION), TRAIT(FUNCTION), TRAIT(FILE)},
    {BINARY, 0, TRAIT(FUNCTION)},
};

struct side {
    const struct bp_trait_list *list;
    bool *matched;
    unsigned missing; /* only those that lack these traits take part */
};

/* Spaces are left out, so that reformatting a line changes nothing. NULL if it takes no part. */
static char *key_of(const struct side *side, size_t index, const struct likeness *likeness)
{
    char *const *values = side->list->entries[index].values;
    if (side->matched[index])
        return NULL;
    g_autoptr(GString) key = g_string_new(NULL);
    for (unsigned trait = 0; trait < BP_TRAIT_COUNT; trait++) {
        if ((values[trait] ? side->missing : likeness->known) >> trait & 1)
            return NULL;
        bool counts = values[trait] && (trait == BP_TRAIT_KIND || likeness->equal >> trait & 1);
        for (const char *next = counts ? values[trait] : ""; *next; next++) {
            if (*next != ' ')
                g_string_append_c(key, *next);
        }
        g_string_append_c(key, '\n');
    }
    return g_strdup(key->str);
}

static void match_sides(struct side findings, struct side entries, const struct likeness *likeness)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (size_t i = 0; i < entries.list->count; i++) {
        g_autofree char *key = key_of(&entries, i, likeness);
        if (key && !g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        if (key)
            g_queue_push_tail(g_hash_table_lookup(waiting, key), &entries.matched[i]);
    }
    for (size_t i = 0; i < findings.list->count; i++) {
        g_autofree char *key = key_of(&findings, i, likeness);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
        bool *used = queue ? g_queue_pop_head(queue) : NULL;
        if (used)
            findings.matched[i] = *used = true;
    }
}

void bp_recognize(const struct bp_trait_list *findings, bool *known,
                  const struct bp_trait_list *baseline, bool *used)
{
    for (size_t i = 0; i < G_N_ELEMENTS(likenesses); i++) {
        const struct likeness *likeness = &likenesses[i];
        match_sides((struct side){findings, known, likeness->missing},
                    (struct side){baseline, used, 0}, likeness);
        if (likeness->missing)
            match_sides((struct side){findings, known, 0},
                        (struct side){baseline, used, likeness->missing}, likeness);
    }
}
