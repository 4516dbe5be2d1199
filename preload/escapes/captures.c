#include "preload/escapes/captures.h"
#include "preload/escapes/frame_marks.h"
#include "preload/escapes/place.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/catalog.h"

enum { FIRST_LOOKS = 16, COPIES_PER_LOOK = 128 };

struct capture {
    struct bp_tally *tally;
    const struct bp_object_note *note;
    unsigned index; /* among the site's watched words */
    struct bp_watched_capture watched;
    uintptr_t pointer;
    struct bp_call call;
    struct bp_misuse_record *record;
};

static bool needs_watching(const struct bp_site_record *site, uint32_t offset)
{
    uint8_t count = bp_load(site->watched_count);
    for (uint8_t i = 0; i < count; i++)
        if (site->watched[i].offset == offset)
            return false;
    return count < BP_WATCHED_CAPTURES;
}

/* Also true when that cannot be known. */
static bool was_running_at_copy(uintptr_t pc, bp_ref stack)
{
    struct bp_loaded_module *module = bp_module_at(pc);
    struct bp_range function = bp_function_at(pc);
    while (stack && module) {
        const struct bp_stack_record *entry = bp_record_at(stack);
        const struct bp_frame_record *frame = bp_record_at(entry->frame);
        if (frame->module == bp_catalog_module(module) &&
            bp_within(&function, module->bias + frame->address))
            return true;
        stack = entry->parent;
    }
    return !bp_is_whole_function(function);
}

static void start_watching(void *argument)
{
    struct capture *capture = argument;
    struct bp_site_record *site = bp_site_of(capture->tally);
    struct bp_position caller = bp_caller_of(capture->call);
    struct bp_stack_spot place = bp_place_of(capture->pointer, &caller, 1);
    if (place.evidence != BP_EVIDENCE_UNDER_FRAME || bp_is_own_code(place.frame.pc) ||
        !needs_watching(site, capture->watched.offset) ||
        !was_running_at_copy(place.frame.pc, site->stack))
        return;
    bp_frame_mark(capture->tally, site->watched_count, &place.frame, capture->call);
    site->watched[site->watched_count] = (struct bp_watched_capture){
        capture->watched.offset, bp_is_whole_function(bp_function_at(place.frame.pc)),
        bp_catalog_frame(place.frame.pc)};
    bp_store(site->watched_count, (uint8_t)(site->watched_count + 1));
}

static void look_for_stack_addresses(struct bp_tally *tally, const void *heap, struct bp_call call)
{
    struct capture capture;
    capture.tally = tally;
    capture.call = call;
    for (uint32_t offset = sizeof(struct Block_layout); offset + sizeof(uintptr_t) <= tally->bytes;
         offset += sizeof(uintptr_t)) {
        capture.pointer = bp_word_at((uintptr_t)heap + offset);
        capture.watched.offset = offset;
        if (bp_is_above_call((const void *)capture.pointer, call) &&
            needs_watching(bp_site_of(tally), offset))
            bp_exclusively(start_watching, &capture);
    }
    tally->is_watched = bp_peek(bp_site_of(tally)->watched_count) != 0;
}

bool bp_watch_captures(struct bp_tally *tally, const void *heap, struct bp_call call)
{
    bool is_early = tally->count <= FIRST_LOOKS;
    bool is_due = is_early || tally->count % COPIES_PER_LOOK == 0;
    if (is_due)
        look_for_stack_addresses(tally, heap, call);
    bool has_marks = tally->is_watched && bp_frame_marks_confirm(tally, call);
    uint32_t count = (uint32_t)tally->count;
    tally->next_look = has_marks || is_early ? count + 1 : (count | (COPIES_PER_LOOK - 1)) + 1;
    return is_due;
}

/* The word pointed into a frame of the copy's own stack. If another function holds that address
 * now, the frame has ended. */
static bool was_replaced(const struct capture *capture, const struct bp_stack_spot *place)
{
    const struct bp_context *maker = bp_context_with_maker(capture->note->maker);
    return maker && bp_within(&maker->stack.range, capture->pointer) &&
           capture->watched.owner_is_whole && !bp_is_own_code(place->frame.pc) &&
           !was_running_at_copy(place->frame.pc, bp_site_of(capture->tally)->stack);
}

static void judge(void *argument)
{
    struct capture *capture = argument;
    struct bp_position caller = bp_caller_of(capture->call);
    bool has_ended =
        bp_marked_frame_has_ended(capture->note->origin, capture->index, capture->pointer);
    struct bp_stack_spot place = bp_place_of(capture->pointer, &caller, capture->tally->site);
    if (place.evidence == BP_EVIDENCE_UNDER_FRAME && !was_replaced(capture, &place))
        return;
    if (!place.evidence && has_ended && place.thread &&
        !bp_within(&bp_own_stack.range, capture->pointer))
        place.evidence = BP_EVIDENCE_OVERWRITTEN;
    if (!place.evidence)
        return;
    struct bp_misuse_record misuse = {.kind = BP_MISUSE_DANGLING_CAPTURE,
                                      .use = BP_USE_INVOKE,
                                      .evidence = place.evidence,
                                      .literal = capture->tally->literal,
                                      .copy_site = capture->tally->site,
                                      .ended = capture->watched.owner,
                                      .offset = capture->watched.offset};
    capture->record = bp_misuse_add(&misuse, &caller);
}

static void check(struct bp_context *context, struct capture *capture, uint64_t subject)
{
    struct bp_call call = capture->call;
    uint64_t key = bp_mix(subject, capture->pointer);
    bool is_above = bp_is_above_call((const void *)capture->pointer, call);
    bool is_below = bp_within(&bp_own_stack.range, capture->pointer) &&
                    bp_within(&bp_own_stack.range, call.sp) && capture->pointer < call.sp;
    if ((is_above && bp_stack_recall(&context->stacks, call, BP_REACH_ALL, key)) ||
        bp_misuse_repeats(context, call, key) ||
        !(is_below || bp_throttle_allows(context, subject)))
        return;
    bp_exclusively(judge, capture);
    bp_misuse_memorize(context, call, key, capture->record);
    if (is_above && !capture->record)
        bp_stack_walk_and_memorize(&context->stacks, call, BP_REACH_ALL, key, capture->tally);
}

void bp_check_captures(struct bp_context *context, struct bp_tally *tally, const void *heap,
                       const struct bp_object_note *note, struct bp_call call)
{
    const struct bp_site_record *site = bp_site_of(tally);
    for (uint8_t i = 0; i < bp_load(site->watched_count); i++) {
        uintptr_t pointer = bp_word_at((uintptr_t)heap + site->watched[i].offset);
        struct capture capture = {tally, note, i, site->watched[i], pointer, call, NULL};
        check(context, &capture, bp_capture_subject(tally, i));
    }
}
