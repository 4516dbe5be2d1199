#include "analyzer/diff/pairing.h"

#include "analyzer/base/array.h"

struct candidate {
    struct bp_pairing_key key;
    int32_t item;
};

struct bp_pairing_side bp_pairing_side(const void *owner, size_t count)
{
    struct bp_pairing_side side = {owner, count, g_new(int32_t, count + 1)};
    for (size_t i = 0; i < count; i++)
        side.partners[i] = -1;
    return side;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->key.text, b->key.text);
    return order ? order : BP_COMPARE(a->key.position, b->key.position);
}

static void clear_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->key.text);
}

static GArray *list_candidates(const struct bp_pairing_side *side, bp_key_maker *make_key,
                               unsigned pass)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    for (size_t i = 0; i < side->count; i++) {
        if (side->partners[i] >= 0)
            continue;
        struct candidate candidate = {make_key(side->owner, i, pass), (int32_t)i};
        if (candidate.key.text)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

void bp_pair_up(struct bp_pairing_side *old, struct bp_pairing_side *new, bp_key_maker *make_key,
                unsigned pass)
{
    g_autoptr(GArray) before = list_candidates(old, make_key, pass);
    g_autoptr(GArray) after = list_candidates(new, make_key, pass);
    for (size_t in_old = 0, in_new = 0; in_old < before->len && in_new < after->len;) {
        const struct candidate *a = &g_array_index(before, struct candidate, in_old);
        const struct candidate *b = &g_array_index(after, struct candidate, in_new);
        int order = strcmp(a->key.text, b->key.text);
        if (order == 0) {
            old->partners[a->item] = b->item;
            new->partners[b->item] = a->item;
        }
        in_old += order <= 0;
        in_new += order >= 0;
    }
}
