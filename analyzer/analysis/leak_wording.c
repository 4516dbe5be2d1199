#include "analyzer/analysis/wording.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

/* "2 blocks and 1 __block variable (120 B)" */
static char *amount(const struct bp_finding *finding)
{
    GString *text = g_string_new(NULL);
    if (finding->count || !finding->cells)
        g_string_append(text, bp_counted(finding->count, "block").text);
    if (finding->cells)
        g_string_append_printf(text, "%s%s", text->len ? " and " : "",
                               bp_counted(finding->cells, "__block variable").text);
    g_string_append_printf(text, " (%s", bp_bytes(finding->bytes).text);
    if (finding->retained_bytes > finding->bytes)
        g_string_append_printf(text, ", %s with what only %s",
                               bp_bytes(finding->retained_bytes).text,
                               finding->count + finding->cells == 1 ? "it holds" : "they hold");
    g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}

static bool is_dispatch_call(const struct bp_ledger_line *line)
{
    return g_str_has_prefix(line->label, "dispatch_");
}

/* The libdispatch function that took a reference of its own, or NULL. */
static const char *submitted_to(const struct bp_finding *finding)
{
    for (size_t i = 0; i < finding->ledger_count; i++) {
        if (finding->ledger[i].kind == BP_SITE_RETAIN && is_dispatch_call(&finding->ledger[i]))
            return finding->ledger[i].label;
    }
    return NULL;
}

static const struct bp_place *usual_release(const struct bp_finding *finding)
{
    for (size_t i = 0; i < finding->trace_count; i++) {
        if (finding->traces[i].role == BP_TRACE_RELEASE && !finding->traces[i].place->system)
            return finding->traces[i].place;
    }
    return NULL;
}

static void word_lost_cell(struct bp_finding *finding)
{
    finding->explanation =
        "A __block variable moved to the heap, and its scope never gave back its reference. That "
        "happens when longjmp, pthread_exit or an exception skips the end of the scope.";
    finding->fix = "Leave the variable's scope by its end or by return; for thread exit and "
                   "exceptions, compiling with -fexceptions is enough.";
}

static const char *mend_for(const char *keeper)
{
    static const char *const mends[][2] = {
        {"dispatch_group_t",
         "Balance each dispatch_group_enter with a dispatch_group_leave, on the group"},
        {"dispatch_data_t", "Call dispatch_release on each map, subrange and concatenation of the "
                            "data, and on the data"},
        {"dispatch_io_t", "Call dispatch_io_close and then dispatch_release on the channel"},
        {"dispatch_queue_t",
         "Call dispatch_resume or dispatch_activate, and dispatch_release, on the queue"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mends); i++) {
        if (g_strcmp0(keeper, mends[i][0]) == 0)
            return mends[i][1];
    }
    return "Resume, cancel and release the dispatch object";
}

static void word_library_copy(struct bp_profile *profile, struct bp_finding *finding,
                              const char *function, const char *here)
{
    if (g_str_has_prefix(function, "dispatch_block_create")) {
        finding->explanation = bp_profile_format(
            profile, "%s returns a block that its caller owns, and it was never released.",
            function);
        finding->fix = bp_profile_format(
            profile, "Call Block_release on the result of %s at %s when you are done with it.",
            function, here);
        return;
    }
    finding->explanation = bp_profile_format(
        profile, "%s keeps a copy of the block, and the %s that owns that copy was lost.", function,
        finding->keeper ? finding->keeper : "object");
    finding->fix = bp_profile_format(profile, "%s that is given the block at %s.",
                                     mend_for(finding->keeper), here);
}

static void word_missing_release(struct bp_profile *profile, struct bp_finding *finding,
                                 bool is_extra, const char *here)
{
    const struct bp_place *release = usual_release(finding), *caller = finding->client;
    g_autofree char *there = bp_place_position(profile, caller ? caller : release);
    finding->explanation =
        is_extra
            ? "Block_copy on a heap block adds a reference, and this one was never given back. "
              "Nothing points to the block any more."
            : "The reference from this Block_copy was never given back, and nothing points to "
              "the block any more.";
    if (caller)
        finding->fix = bp_profile_format(
            profile,
            "%s returns a block that its caller owns: Block_release the one received at %s.",
            finding->place->name, there);
    else if (release)
        finding->fix = bp_profile_format(
            profile, "Release the copy made at %s on every path: some skip the release at %s.",
            here, there);
    else
        finding->fix = bp_profile_format(
            profile,
            "Balance the Block_copy at %s with a Block_release before the last pointer is dropped.",
            here);
}

static const char *explain_lost_holder(struct bp_profile *profile, const struct bp_finding *finding)
{
    return bp_profile_format(
        profile, "The block is stored in %s of malloc memory to which nothing points any more.",
        bp_bytes(finding->holder_bytes).text);
}

static void word_own_copy(struct bp_profile *profile, struct bp_finding *finding, bool is_extra,
                          const char *here)
{
    const char *function = submitted_to(finding);
    if (finding->holder_bytes) {
        finding->explanation = explain_lost_holder(profile, finding);
        finding->fix = bp_profile_format(
            profile, "Free the object that stores the copy made at %s, and Block_release it there.",
            here);
    } else if (function && !is_extra) {
        finding->explanation = bp_profile_format(
            profile,
            "%s takes and gives back a reference of its own, so the one from Block_copy "
            "is left over.",
            function);
        finding->fix = bp_profile_format(
            profile, "Remove the Block_copy at %s, or call Block_release after %s.", here,
            function);
    } else {
        word_missing_release(profile, finding, is_extra, here);
    }
}

static void word_unknown_copy(struct bp_profile *profile, struct bp_finding *finding,
                              const char *here)
{
    finding->explanation =
        finding->holder_bytes
            ? explain_lost_holder(profile, finding)
            : "The block was copied to the heap, and nothing points to that copy any more.";
    finding->fix = bp_profile_format(profile,
                                     "Balance each Block_copy of the block at %s with a "
                                     "Block_release; 'blockprof run' shows which copy lacks one.",
                                     here);
}

static void word_plain_leak(struct bp_profile *profile, struct bp_finding *finding,
                            const char *here)
{
    const struct bp_ledger_line *line = bp_blamed_line(finding);
    if (line && line->kind == BP_SITE_CELL_MOVE)
        word_lost_cell(finding);
    else if (line && is_dispatch_call(line))
        word_library_copy(profile, finding, line->label, here);
    else if (finding->is_unprofiled && finding->keeper)
        word_library_copy(profile, finding, "libdispatch", here);
    else if (finding->is_unprofiled)
        word_unknown_copy(profile, finding, here);
    else
        word_own_copy(profile, finding, line && line->kind == BP_SITE_RETAIN, here);
}

static void word_cycle(struct bp_profile *profile, struct bp_finding *finding, const char *here)
{
    const struct bp_link *last = &finding->cycle.items[finding->cycle.count - 1];
    const struct bp_capture *capture = finding->cycle.items[0].capture;
    finding->explanation = "Nothing points to these objects, except that they point to one "
                           "another, so none of them is ever freed.";
    if (capture && strstr(capture->type, "shared_ptr"))
        finding->fix = bp_profile_format(
            profile,
            "Capture a weak_ptr in place of '%s', or release the block copied at %s when "
            "its work is done.",
            capture->name, here);
    else if (last->kind == BP_OBJECT_CELL)
        finding->fix = bp_profile_format(
            profile,
            "Call Block_release on the block copied at %s when its work is done: the %s "
            "never releases it.",
            here, last->name);
    else
        finding->fix = bp_profile_format(
            profile,
            "Release the block copied at %s before its owner is dropped, or do not let it "
            "capture a reference to that owner.",
            here);
}

static void word_abandoned(struct bp_profile *profile, struct bp_finding *finding, const char *here)
{
    finding->explanation =
        "The handler holds the owner of its own source or channel, and the program has let go of "
        "both. Only libdispatch still reaches them, so unless the handler ends it, it runs for "
        "ever.";
    const struct bp_capture *capture = finding->cycle.count ? finding->cycle.items->capture : NULL;
    const char *other =
        capture && strstr(capture->type, "shared_ptr")
            ? bp_profile_format(profile, ", or capture a weak_ptr in place of '%s'", capture->name)
            : "";
    finding->fix = bp_profile_format(
        profile, "Cancel or close what is given the block at %s before its owner is dropped%s.",
        here, other);
}

static void word_possible_leak(struct bp_profile *profile, struct bp_finding *finding,
                               const char *here)
{
    const char *owner =
        finding->owner
            ? bp_profile_format(
                  profile, "%s is still running, and the optimiser may have dropped its variable",
                  finding->owner->name)
        : finding->is_unprofiled && finding->count == 1
            ? "a running function may own it, in a variable that the optimiser dropped"
            : "the kernel keeps pointers for this process that could not be read";
    finding->explanation =
        bp_profile_format(profile, "Nothing visible points to the block, but %s.", owner);
    finding->fix = bp_profile_format(
        profile,
        "If the block from %s is meant to last, nothing needs doing; otherwise release it.", here);
}

/* The usual explanation of a leak would state the guess as a fact. */
static void word_doubt(struct bp_profile *profile, struct bp_finding *finding, const char *doubt)
{
    bool holds_anyway = finding->cycle.count || finding->holder_bytes;
    finding->explanation = bp_profile_format(
        profile, "%s %s",
        holds_anyway
            ? finding->explanation
            : "A reference was never given back, and nothing points to the block any more.",
        doubt);
    finding->fix = bp_profile_format(profile, "If it is the likeliest: %s", finding->fix);
}

void bp_word_leak(struct bp_profile *profile, struct bp_finding *finding)
{
    g_autofree char *objects = amount(finding);
    g_autofree char *here = bp_place_position(profile, finding->place);
    if (finding->kind == BP_FINDING_LEAK) {
        finding->title = bp_profile_format(profile, "%s never released", objects);
        word_plain_leak(profile, finding, here);
    } else if (finding->kind == BP_FINDING_RETAIN_CYCLE) {
        finding->title = bp_profile_format(profile, "%s kept alive by a cycle", objects);
        word_cycle(profile, finding, here);
    } else if (finding->kind == BP_FINDING_ABANDONED) {
        finding->title = bp_profile_format(profile, "%s kept alive only by libdispatch", objects);
        word_abandoned(profile, finding, here);
    } else if (finding->kind == BP_FINDING_POSSIBLE_LEAK) {
        finding->title = bp_profile_format(profile, "%s possibly lost", objects);
        word_possible_leak(profile, finding, here);
    } else {
        finding->title = bp_profile_format(profile, "%s still reachable", objects);
        finding->explanation = "The program could still use these, so they are not leaks.";
        finding->fix = bp_profile_format(
            profile, "To end with no live blocks, release the copy made at %s before exit.", here);
    }
    const char *doubt = bp_word_doubt(profile, finding);
    if (doubt && bp_kinds_have(BP_KINDS_LOST, finding->kind))
        word_doubt(profile, finding, doubt);
}
