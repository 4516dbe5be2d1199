#include "analyzer/gate/suppress.h"

#include "analyzer/base/pattern.h"
#include "analyzer/gate/occurrences.h"
#include "analyzer/profile/place.h"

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
