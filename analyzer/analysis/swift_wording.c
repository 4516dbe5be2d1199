/* The words for what is lost in a Swift program, where nobody copies or releases a block. */
#include "analyzer/analysis/wording.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

static const char *amount(struct bp_profile *profile, const struct bp_finding *finding)
{
    const char *noun =
        finding->subject ? bp_profile_format(profile, "%s object", finding->subject) : "closure";
    return bp_profile_format(profile, "%s %s%s (%s)", bp_number(finding->count).text, noun,
                             finding->count == 1 ? "" : "s",
                             bp_bytes(finding->retained_bytes).text);
}

static const char *weak_capture(struct bp_profile *profile, const struct bp_finding *finding,
                                const char *here)
{
    const struct bp_link *closure =
        finding->cycle.count ? &finding->cycle.items[finding->cycle.count - 1] : NULL;
    bool has_users_closure = false;
    for (size_t i = 0; i < finding->cycle.count; i++)
        has_users_closure |= finding->cycle.items[i].kind == BP_OBJECT_CLOSURE;
    if (!has_users_closure)
        return bp_profile_format(profile,
                                 "Finish or cancel each %s that is handed over at %s: a library's "
                                 "closure keeps it until then",
                                 finding->subject ? finding->subject : "object", here);
    if (closure && strcmp(closure->edge, BP_CAPTURES_SELF) == 0)
        return bp_profile_format(profile, "Capture [weak self] in the closure at %s", here);
    if (!finding->subject)
        return bp_profile_format(profile,
                                 "Set the variable that holds the closure at %s to nil when its "
                                 "work is done, or capture it weakly",
                                 here);
    return bp_profile_format(profile,
                             "Capture the %s weakly, as in [weak self], in the closure at %s",
                             finding->subject, here);
}

/* What ends the handle that the cycle goes through. */
static const char *how_to_stop(const struct bp_finding *finding)
{
    for (size_t i = 0; i < finding->cycle.count; i++) {
        const char *name = finding->cycle.items[i].name;
        if (strcmp(name, "Timer") == 0)
            return "invalidate()";
        if (strstr(name, "Notification"))
            return "removeObserver(_:)";
        if (strcmp(name, "DispatchIO") == 0)
            return "close()";
    }
    return "cancel()";
}

static void word_lost_closure(struct bp_profile *profile, struct bp_finding *finding,
                              const char *here)
{
    static const char *const mends[][3] = {
        {"dispatch_group_t", "DispatchGroup",
         "Balance every enter() with a leave(), on each path, for the group"},
        {"dispatch_queue_t", "DispatchQueue", "Call resume() or activate() on the queue"},
        {"dispatch_io_t", "DispatchIO", "Call close() on the channel"},
        {"dispatch_source_t", "DispatchSource", "Call activate() and later cancel() on the source"},
    };
    finding->explanation = "Nothing points to the closure any more, yet it was never freed.";
    finding->fix = bp_profile_format(profile,
                                     "Look for an Unmanaged reference, or C code, that keeps the "
                                     "closure from %s and never lets go.",
                                     here);
    for (size_t i = 0; i < G_N_ELEMENTS(mends); i++) {
        if (g_strcmp0(finding->keeper, mends[i][0]) != 0)
            continue;
        finding->explanation = bp_profile_format(profile,
                                                 "The closure waits in a %s that the program has "
                                                 "let go of, so it never runs and is never freed.",
                                                 mends[i][1]);
        finding->fix =
            bp_profile_format(profile, "%s that is given the closure at %s.", mends[i][2], here);
    }
}

void bp_word_swift_leak(struct bp_profile *profile, struct bp_finding *finding)
{
    const char *objects = amount(profile, finding);
    g_autofree char *here = bp_place_position(profile, finding->place);
    switch (finding->kind) {
    case BP_FINDING_RETAIN_CYCLE:
        finding->title = bp_profile_format(profile, "%s kept alive by a cycle", objects);
        finding->explanation = "Nothing refers to these objects but one another, so they are never "
                               "freed and no deinit runs.";
        finding->fix = bp_profile_format(profile, "%s.", weak_capture(profile, finding, here));
        break;
    case BP_FINDING_ABANDONED:
        finding->title = bp_profile_format(profile, "%s kept alive only by a handler", objects);
        finding->explanation =
            "The program has let go of the owner, but its handler is still registered and captures "
            "it. So deinit never runs, and unless the handler ends it, it goes on for ever.";
        finding->fix =
            bp_profile_format(profile, "%s, or call %s before the owner is dropped.",
                              weak_capture(profile, finding, here), how_to_stop(finding));
        break;
    case BP_FINDING_REACHABLE:
        finding->title = bp_profile_format(profile, "%s still reachable", objects);
        finding->explanation = "The program could still use these, so they are not leaks.";
        finding->fix = bp_profile_format(
            profile, "To end with none alive, drop what holds the closure from %s.", here);
        break;
    default:
        finding->title =
            bp_profile_format(profile, "%s %s", objects,
                              finding->kind == BP_FINDING_LEAK ? "never freed" : "possibly lost");
        word_lost_closure(profile, finding, here);
    }
}
