#include "analyzer/analysis/advice.h"

#include "analyzer/analysis/backlog.h"
#include "analyzer/analysis/fates.h"
#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

enum {
    POINTER_BYTES = 8,
    LARGE_CAPTURE_BYTES = 256,
    LEAST_SAVED_BYTES = 64 << 10,
    LEAST_BLOCKS = 100,
    LEAST_RETAINS = 10000,
    RETAINS_PER_COPY = 10,
};

static bool is_nearly_all(int64_t part, int64_t whole)
{
    return part >= LEAST_BLOCKS && part >= whole - whole / 10;
}

static void add(struct bp_analysis *analysis, struct bp_advice advice)
{
    *BP_APPEND(analysis->advice, analysis->advice_count) = advice;
}

static const struct bp_capture *largest_value(const struct bp_literal *literal)
{
    const struct bp_capture *largest = NULL;
    for (size_t i = 0; i < literal->capture_count; i++) {
        const struct bp_capture *capture = &literal->captures[i];
        if (capture->kind == BP_CAPTURE_VALUE && (!largest || capture->size > largest->size))
            largest = capture;
    }
    return largest;
}

static const char *describe_capture(struct bp_profile *profile, const struct bp_capture *capture,
                                    int64_t size)
{
    if (!capture)
        return bp_profile_format(profile, "a block captures %s by value", bp_bytes(size).text);
    const char *title = bp_profile_format(profile, "'%s' (%s, %s) is captured by value",
                                          capture->name, capture->type, bp_bytes(size).text);
    if (!capture->bulk_name)
        return title;
    return bp_profile_format(profile, "%s, and %s of it is '%s'", title,
                             bp_bytes(capture->bulk_size).text, capture->bulk_name);
}

static void advise_on_captures(struct bp_analysis *analysis, const struct bp_hot_spot *spot)
{
    struct bp_profile *profile = analysis->profile;
    const struct bp_literal *literal = &profile->literals[spot->literal];
    const struct bp_capture *capture = largest_value(literal);
    if (literal->described && !capture)
        return;
    int64_t size = MIN(literal->size - BP_BLOCK_HEADER_BYTES, capture ? capture->size : INT64_MAX);
    int64_t saved;
    if (size < LARGE_CAPTURE_BYTES ||
        __builtin_mul_overflow(size - POINTER_BYTES, spot->counts.copies, &saved) ||
        saved < LEAST_SAVED_BYTES)
        return;
    struct bp_advice advice = {
        .kind = "large-capture",
        .title = describe_capture(profile, capture, size),
        .action = capture ? "Every copy of the block copies all of it. Capture only the members "
                            "that the block uses, or a pointer to storage that outlives the block."
                          : "Every copy of the block copies all of it. Capture less, or a pointer "
                            "to storage that outlives the block. Build with -g to see the names.",
        .saving = bp_profile_format(profile, "up to %s over %s", bp_bytes(saved).text,
                                    bp_counted(spot->counts.copies, "copy").text),
        .place = literal->place,
        .literal = spot->literal,
        .stack = spot->stack,
        .saved_bytes = saved,
    };
    add(analysis, advice);
}

static struct bp_advice advice_on(const struct bp_fate *fate, const char *kind)
{
    return (struct bp_advice){
        .kind = kind, .place = fate->place, .literal = fate->literal, .stack = fate->stack};
}

/* Only their own bytes count as saved: what their helpers copied may be needed elsewhere. */
static struct bp_advice needless_copies(struct bp_profile *profile, const struct bp_fate *fate,
                                        const char *kind, int64_t copies, const char *how)
{
    struct bp_advice advice = advice_on(fate, kind);
    advice.saved_copies = copies;
    advice.saved_bytes = copies * (fate->bytes / fate->copies);
    advice.title = bp_profile_format(profile, "%s of %s were released %s", bp_number(copies).text,
                                     bp_counted(fate->copies, "copy").text, how);
    advice.saving = bp_profile_format(profile, "up to %s and %s", bp_counted(copies, "copy").text,
                                      bp_bytes(advice.saved_bytes).text);
    return advice;
}

/* A block that is still alive may yet be invoked, so only freed ones count as never invoked. */
static void advise_on_copies(struct bp_analysis *analysis, const struct bp_fate *fate)
{
    struct bp_profile *profile = analysis->profile;
    struct bp_advice advice;
    const struct bp_place *written = bp_literal_place(profile, fate->literal);
    if (written && written->system) /* a library's own block */
        return;
    if (profile->literals[fate->literal].guarded &&
        is_nearly_all(fate->freed_uninvoked, fate->copies)) {
        advice = needless_copies(profile, fate, "never-invoked", fate->freed_uninvoked,
                                 "without ever being invoked");
        advice.action = "Copy the block only once it is known to be needed, or make one copy and "
                        "share it.";
    } else if (is_nearly_all(fate->freed_by_caller, fate->copies)) {
        advice = needless_copies(profile, fate, "short-lived", fate->freed_by_caller,
                                 "at once, by the function that made them");
        advice.action = "A block needs a copy only to outlive its scope. If nothing keeps this "
                        "one, use it as it is, and drop both Block_copy and Block_release.";
    } else {
        return;
    }
    add(analysis, advice);
}

static void advise_on_retains(struct bp_analysis *analysis, const struct bp_fate *fate,
                              int64_t copies)
{
    if (!copies || fate->own_retains < LEAST_RETAINS ||
        fate->own_retains / RETAINS_PER_COPY < copies)
        return;
    struct bp_advice advice = advice_on(fate, "reference-traffic");
    advice.title = bp_profile_format(analysis->profile, "%s were taken to only %s",
                                     bp_counted(fate->own_retains, "extra reference").text,
                                     bp_counted(copies, "heap block").text);
    advice.action = "The block is already on the heap. Borrow it while its owner holds it, or "
                    "take one reference outside the loop.";
    advice.saving = bp_profile_format(analysis->profile, "up to %s updates of a reference count",
                                      bp_number(2 * fate->own_retains).text);
    add(analysis, advice);
}

/* Blocks that were lost are a finding already. */
static void advise_on_growth(struct bp_analysis *analysis, const struct bp_fate *fate)
{
    int64_t kept = fate->live - fate->leaked;
    if (!fate->still_rising || kept < LEAST_BLOCKS || kept <= fate->leaked ||
        !is_nearly_all(fate->live, fate->sum_of_peaks))
        return;
    struct bp_advice advice = advice_on(fate, BP_ADVICE_GROWTH);
    advice.saved_bytes = kept * (fate->bytes / fate->copies);
    advice.title = bp_profile_format(analysis->profile,
                                     "live blocks were still growing when the profile ended, at %s",
                                     bp_number(fate->live).text);
    advice.action = "Something keeps these blocks. Release each one when it has done its work, or "
                    "put a limit on what holds them.";
    advice.saving =
        bp_profile_format(analysis->profile, "up to %s so far, and more the longer it runs",
                          bp_bytes(advice.saved_bytes).text);
    add(analysis, advice);
}

/* Growth ends in an outage, so it leads whatever its size is today. A backlog says why it grows. */
static int urgency(const struct bp_advice *advice)
{
    return strcmp(advice->kind, BP_ADVICE_BACKLOG) == 0 ? 2
                                                        : !strcmp(advice->kind, BP_ADVICE_GROWTH);
}

static int compare_advice(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct bp_advice *a = left, *b = right;
    int order = BP_COMPARE(urgency(b), urgency(a));
    if (!order)
        order = BP_COMPARE(b->saved_bytes, a->saved_bytes);
    return order ? order : bp_place_compare(a->place, b->place);
}

void bp_advise(struct bp_analysis *analysis)
{
    g_autofree int64_t *copies_of = g_new0(int64_t, analysis->profile->literal_count + 1);
    for (size_t i = 0; i < analysis->literals.count; i++) {
        const struct bp_hot_spot *spot = &analysis->literals.items[i];
        if (spot->literal == BP_NONE)
            continue;
        copies_of[spot->literal] = spot->counts.copies;
        advise_on_captures(analysis, spot);
    }
    size_t count;
    g_autofree struct bp_fate *fates = bp_find_fates(analysis, &count);
    for (size_t i = 0; i < count; i++) {
        /* In Swift and under ARC, copies and references are the compiler's doing. */
        if (!bp_place_is_swift(analysis->profile, fates[i].place) &&
            !bp_place_is_objc(fates[i].place)) {
            advise_on_copies(analysis, &fates[i]);
            advise_on_retains(analysis, &fates[i], copies_of[fates[i].literal]);
        }
        advise_on_growth(analysis, &fates[i]);
    }
    bp_advise_on_backlogs(analysis);
    BP_SORT(analysis->advice, analysis->advice_count, compare_advice, NULL);
}
