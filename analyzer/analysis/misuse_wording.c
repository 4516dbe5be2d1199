#include "analyzer/analysis/blame/event.h"
#include "analyzer/analysis/wording.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

enum { BLOCK_IS_NOESCAPE = 1 << 23 };

const char *const bp_use_participles[BP_USE_COUNT] = {
    [BP_USE_INVOKE] = "invoked",
    [BP_USE_COPY] = "copied",
    [BP_USE_CAPTURE] = "captured",
    [BP_USE_RELEASE] = "released",
};

/* The function whose frame ended, or NULL. */
static const char *ended_function(const struct bp_profile *profile,
                                  const struct bp_finding *finding)
{
    if (finding->ended && finding->ended->function)
        return finding->ended->name;
    bool ended_with_literal =
        finding->kind == BP_FINDING_STACK_ESCAPE && finding->literal != BP_NONE;
    return ended_with_literal ? profile->literals[finding->literal].owner : NULL;
}

static const char *crash_remark(const struct bp_finding *finding)
{
    return finding->crashed ? " This use crashed the program." : "";
}

bool bp_is_noescape(const struct bp_profile *profile, int32_t literal)
{
    return literal != BP_NONE && profile->literals[literal].flags & BLOCK_IS_NOESCAPE;
}

static void word_escape(struct bp_profile *profile, struct bp_finding *finding)
{
    static const char *const evidence[] = {
        [BP_EVIDENCE_NONE] = "",
        [BP_EVIDENCE_BELOW_STACK] = " It lay below the stack pointer.",
        [BP_EVIDENCE_UNDER_FRAME] = " Another function's frame had taken its place.",
        [BP_EVIDENCE_THREAD_ENDED] = " Its thread had ended.",
        [BP_EVIDENCE_OVERWRITTEN] = " Its header had been overwritten.",
    };
    const struct bp_misuse *misuse = finding->misuse;
    const char *function = ended_function(profile, finding);
    bool noescape = bp_is_noescape(profile, finding->literal);
    const char *object = misuse->cell ? "__block variable"
                         : noescape   ? "noescape block"
                                      : "stack block";
    finding->title = bp_profile_format(
        profile, "%s %s after %s%s ended", object, bp_use_participles[misuse->use],
        function ? "the frame of " : "its frame", function ? function : "");
    finding->explanation = bp_profile_format(
        profile, "%s%s%s",
        noescape ? "A block passed to a noescape parameter stays on its caller's stack: Block_copy "
                   "does not move it."
        : misuse->cell ? "A __block variable lives in its function's frame until a block that uses "
                         "it is copied, and none was copied in time."
                       : "A block literal lives in its function's frame until Block_copy moves it "
                         "to the heap, and this one was kept without a copy.",
        evidence[misuse->evidence], crash_remark(finding));
    if (noescape)
        finding->fix = "Remove noescape from the parameter that keeps the block, and Block_copy it "
                       "there.";
    else
        finding->fix = bp_profile_format(
            profile,
            "Store the result of Block_copy before %s returns, and Block_release it after "
            "its last use.",
            function ? function : "the block's maker");
}

static void word_extra_release(struct bp_profile *profile, struct bp_finding *finding)
{
    const struct bp_place *place = finding->place;
    const char *doubt = bp_word_doubt(profile, finding);
    bool is_hidden = place && (place->system || place->source) && !bp_place_shows_release(place);
    if (doubt)
        finding->explanation = bp_profile_format(
            profile, "%s %s%s", finding->explanation, doubt,
            is_hidden ? " The likeliest is not written on that line: it is in a macro, or ends a "
                        "function or block that left no frame."
                      : "");
    g_autofree char *here = bp_name_line(profile, bp_blamed_line(finding));
    finding->fix = bp_profile_format(
        profile, "%sRemove the release at %s, or give its owner a Block_copy of its own.",
        doubt ? "If it is the likeliest: " : "", here);
}

static void word_late_use(struct bp_profile *profile, struct bp_finding *finding)
{
    const struct bp_misuse *misuse = finding->misuse;
    const char *object = misuse->cell ? "__block variable" : "block";
    g_autofree char *release =
        bp_place_position(profile, bp_site_place(profile, misuse->release_site));
    g_autofree char *here = bp_place_position(profile, finding->place);
    finding->explanation =
        bp_profile_format(profile, "The %s was freed when its last reference was released at %s.%s",
                          object, release, crash_remark(finding));
    if (finding->kind == BP_FINDING_OVER_RELEASE) {
        finding->title =
            bp_profile_format(profile, "%s released more often than it was copied", object);
        word_extra_release(profile, finding);
    } else {
        finding->title = bp_profile_format(profile, "%s %s after its last release", object,
                                           bp_use_participles[misuse->use]);
        finding->fix = bp_profile_format(profile,
                                         "Give the user at %s a reference of its own, with "
                                         "Block_copy, before the owner releases the block.",
                                         here);
    }
}

static void word_dangling_capture(struct bp_profile *profile, struct bp_finding *finding)
{
    const struct bp_misuse *misuse = finding->misuse;
    const char *function = ended_function(profile, finding);
    g_autofree char *frame = function ? g_strdup_printf("the ended frame of %s", function)
                                      : g_strdup("a frame that has ended");
    if (misuse->word == BP_WORD_POINTER) {
        finding->title = bp_profile_format(profile, "captured pointer '%s' aims at %s",
                                           misuse->pointer ? misuse->pointer : "?", frame);
        finding->explanation = "Block_copy copies a captured pointer, not what it points to. The "
                               "block was invoked after that local variable was gone.";
        finding->fix =
            "Capture the value itself, make the variable __block, or put it on the heap.";
        return;
    }
    finding->severity = BP_SEVERITY_NOTE;
    finding->title = bp_profile_format(profile, "the word at offset %" PRId64 " may aim at %s",
                                       misuse->offset, frame);
    finding->explanation = "The block was invoked while it held an address in a dead part of a "
                           "stack. That may be a pointer, an integer or stale padding.";
    finding->fix = "Build with -g, so that the capture's type can settle it.";
}

static void word_stack_release(struct bp_profile *profile, struct bp_finding *finding)
{
    g_autofree char *here = bp_place_position(profile, finding->place);
    finding->title = "Block_release on a stack block";
    finding->explanation =
        "This does nothing. Block_copy returns a new block on the heap, and only "
        "that one can be released.";
    finding->fix = bp_profile_format(
        profile, "At %s, release what Block_copy returned, or remove the Block_release.", here);
}

void bp_word_misuse(struct bp_profile *profile, struct bp_finding *finding)
{
    if (finding->kind == BP_FINDING_STACK_ESCAPE)
        word_escape(profile, finding);
    else if (finding->kind == BP_FINDING_DANGLING_CAPTURE)
        word_dangling_capture(profile, finding);
    else if (finding->kind == BP_FINDING_STACK_RELEASE)
        word_stack_release(profile, finding);
    else
        word_late_use(profile, finding);
}
