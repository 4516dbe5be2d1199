#include "analyzer/gate/suppress.h"

#include "analyzer/base/pattern.h"
#include "analyzer/gate/occurrences.h"
#include "analyzer/profile/place.h"

#include <string.h>

struct matcher {
    const struct bp_profile *profile;
    struct bp_suppressions *rules;
    /* For each frame, sets of kinds: those that were looked up, and those that a rule matched. */
    unsigned *tried, *matched;
};

static bool covers(const struct bp_suppression *rule, enum bp_finding_kind kind)
{
    return rule->kind == kind || (rule->kind == BP_FINDING_LEAK &&
                                  bp_kinds_have(BP_KINDS_LOST | BP_KINDS_STRANDED, kind));
}

static bool place_matches(const struct matcher *matcher, const struct bp_place *place,
                          enum bp_finding_kind kind)
{
    const struct bp_module *module = bp_place_module(matcher->profile, place);
    g_autofree char *position = bp_place_position(matcher->profile, place);
    const char *names[] = {place->name, place->function, place->symbol,
                           place->file, position,        module ? module->path : NULL};
    bool matches = false;
    for (size_t i = 0; i < matcher->rules->count; i++) {
        struct bp_suppression *rule = &matcher->rules->items[i];
        for (size_t name = 0; name < G_N_ELEMENTS(names) && covers(rule, kind); name++) {
            if (bp_pattern_matches(rule->pattern, names[name]))
                matches = rule->used = true;
        }
    }
    return matches;
}

static bool frame_matches(const struct matcher *matcher, int32_t index, enum bp_finding_kind kind)
{
    const struct bp_frame *frame = &matcher->profile->frames[index];
    if (!bp_kinds_have(matcher->tried[index], kind)) {
        matcher->tried[index] |= 1U << kind;
        for (size_t i = 0; i < frame->place_count; i++)
            matcher->matched[index] |= place_matches(matcher, &frame->places[i], kind) << kind;
    }
    return bp_kinds_have(matcher->matched[index], kind);
}

/* It looks on after a match, since a rule that matches further out is in use too. */
static bool is_suppressed(const struct bp_occurrence *occurrence, void *context)
{
    const struct matcher *matcher = context;
    const struct bp_profile *profile = matcher->profile;
    int32_t invoke =
        occurrence->literal == BP_NONE ? BP_NONE : profile->literals[occurrence->literal].invoke;
    bool matches = invoke != BP_NONE && frame_matches(matcher, invoke, occurrence->kind);
    for (size_t i = 0; i < occurrence->stack_count; i++) {
        for (int32_t at = occurrence->stacks[i]; at != BP_NONE; at = profile->stacks[at].parent)
            matches |= frame_matches(matcher, profile->stacks[at].frame, occurrence->kind);
    }
    return matches;
}

void bp_suppress(struct bp_profile *profile, struct bp_suppressions *suppressions)
{
    if (!suppressions->count)
        return;
    g_autofree unsigned *tried = g_new0(unsigned, profile->frame_count);
    g_autofree unsigned *matched = g_new0(unsigned, profile->frame_count);
    bp_sift_occurrences(profile, is_suppressed,
                        &(struct matcher){profile, suppressions, tried, matched});
}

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
