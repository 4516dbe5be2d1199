/* The fixes for Objective-C. A profile does not say whether ARC was on, so none of them asks for a
 * release without saying that this is for code without it. */
#include "analyzer/analysis/wording.h"
#include "analyzer/profile/place.h"

static const char *cycle_fix(struct bp_profile *profile, const struct bp_finding *finding)
{
    const struct bp_link *block = finding->cycle.items;
    g_autofree char *here = bp_place_position(profile, bp_literal_place(profile, block->literal));
    if (finding->cycle.count > 1 && block[1].kind == BP_OBJECT_CELL)
        return bp_profile_format(profile,
                                 "Make the %s __weak as well, or set it to nil on every path, even "
                                 "if the block at %s never runs.",
                                 block[1].name, here);
    if (!block->capture)
        return bp_profile_format(profile,
                                 "Let the block at %s capture its owner through a __weak variable, "
                                 "as in '__weak typeof(self) weakSelf = self;'.",
                                 here);
    const char *name = block->capture->name;
    return bp_profile_format(profile,
                             "Declare '__weak typeof(%s) weak%c%s = %s;' before the block at %s, "
                             "and use only that inside it%s.",
                             name, g_ascii_toupper(*name), name + (*name != '\0'), name, here,
                             strcmp(name, "self") ? "" : ", for instance variables too");
}

static void word_leak(struct bp_profile *profile, struct bp_finding *finding, const char *here)
{
    finding->explanation =
        finding->holder
            ? bp_profile_format(
                  profile,
                  "The block is kept by an instance of %s, to which nothing points any more.",
                  finding->holder)
            : "A reference to the block was never given back, and nothing points to it any more.";
    finding->fix = bp_profile_format(
        profile,
        "Look for a __bridge_retained cast of the %s %s at %s that has no __bridge_transfer; or "
        "without ARC, for an alloc, copy or retain that is never balanced.",
        finding->holder ? finding->holder : "block",
        finding->holder ? "that is given the block" : "copied", here);
}

void bp_reword_for_objc(struct bp_profile *profile, struct bp_finding *finding)
{
    g_autofree char *here = bp_place_position(profile, finding->place);
    switch (finding->kind) {
    case BP_FINDING_RETAIN_CYCLE:
        finding->explanation = "Nothing refers to these objects but one another, so they are never "
                               "freed and no dealloc runs.";
        finding->fix = cycle_fix(profile, finding);
        break;
    case BP_FINDING_LEAK:
        if (finding->count && !finding->keeper)
            word_leak(profile, finding, here);
        break;
    case BP_FINDING_STACK_ESCAPE:
        if (!bp_is_noescape(profile, finding->literal))
            finding->fix = "Keep the block in a copy property, or store the result of -copy, "
                           "before the function that writes it returns.";
        break;
    case BP_FINDING_USE_AFTER_RELEASE:
        finding->fix = bp_profile_format(profile,
                                         "Keep the block that is used at %s in a copy property, "
                                         "and not in an assign or __unsafe_unretained one.",
                                         here);
        break;
    case BP_FINDING_OVER_RELEASE:
        finding->fix = "Give each owner of the block a reference of its own, with a copy property; "
                       "under ARC, look for a __bridge_transfer that should be a __bridge.";
        break;
    case BP_FINDING_POSSIBLE_LEAK:
    case BP_FINDING_REACHABLE:
        finding->fix = bp_profile_format(
            profile, "Unless the block from %s is meant to last, set what holds it to nil.", here);
        break;
    default:
        break;
    }
}
