/* Makes the narrowest rules that would silence what a profile has. */
#include "analyzer/gate/occurrences.h"
#include "analyzer/gate/suppress.h"
#include "analyzer/profile/place.h"

struct suggester {
    const struct bp_profile *profile;
    unsigned kinds;
    GTree *rules; /* each rule's text, with the place that it was made for */
};

static bool is_narrow(const char *function)
{
    return function && strcmp(function, "main") != 0;
}

/* A rule matches any frame. One that named main, or a helper that is given everyone's blocks, would
 * silence future bugs too. */
static char *narrow_name(const struct bp_profile *profile, const struct bp_place *place,
                         int32_t index)
{
    const struct bp_literal *literal = index == BP_NONE ? NULL : &profile->literals[index];
    const struct bp_place *block = literal ? literal->place : NULL;
    bool is_helper = block && is_narrow(literal->owner) && strcmp(literal->owner, place->name) != 0;
    if (place->function && !place->system && is_narrow(place->name) && !is_helper)
        return g_strdup(place->name);
    if (block && (block->function || place->system))
        return g_strdup(block->name);
    return bp_place_position(profile, place);
}

static bool suggest(const struct bp_occurrence *occurrence, void *context)
{
    const struct suggester *suggester = context;
    const struct bp_place *place = bp_stack_place(suggester->profile, occurrence->stacks[0]);
    if (!place || !bp_kinds_have(suggester->kinds, occurrence->kind))
        return false;
    g_autofree char *name = narrow_name(suggester->profile, place, occurrence->literal);
    g_strdelimit(name, "#", '*');
    char *rule = g_strdup_printf("%s:^%s$", bp_finding_kind_names[occurrence->kind], name);
    const struct bp_place *other = g_tree_lookup(suggester->rules, rule);
    g_tree_insert(suggester->rules, rule,
                  (void *)(bp_place_compare(place, other) < 0 ? place : other));
    return false;
}

static int compare_rules(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer context)
{
    return strcmp(a, b);
}

char *bp_suggest_suppressions(struct bp_profile *profile, unsigned kinds)
{
    g_autoptr(GTree) rules = g_tree_new_full(compare_rules, NULL, g_free, NULL);
    bp_sift_occurrences(profile, suggest, &(struct suggester){profile, kinds, rules});
    GString *text = g_string_new("# Suppressions for 'blockprof check'.\n");
    for (GTreeNode *node = g_tree_node_first(rules); node; node = g_tree_node_next(node)) {
        g_autofree char *label = bp_place_label(profile, g_tree_node_value(node));
        g_string_append_printf(text, "\n# %s\n%s\n", label, (const char *)g_tree_node_key(node));
    }
    return g_string_free(text, FALSE);
}
