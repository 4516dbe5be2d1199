/* The path of a retain cycle, with the names that debug information gives its edges. */
#include "analyzer/analysis/evidence.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/place.h"

#include <inttypes.h>

static const struct bp_capture *capture_at(const struct bp_profile *profile, int32_t literal,
                                           int64_t offset)
{
    for (size_t i = 0; literal != BP_NONE && i < profile->literals[literal].capture_count; i++) {
        const struct bp_capture *capture = &profile->literals[literal].captures[i];
        if (offset >= capture->offset && offset - capture->offset < capture->size)
            return capture;
    }
    return NULL;
}

static void describe_block(struct bp_profile *profile, const struct bp_cycle_link *link,
                           struct bp_cycle_step *step)
{
    const struct bp_site *site = &profile->sites[link->site];
    step->kind = BP_OBJECT_BLOCK;
    step->literal = site->literal;
    step->name = bp_literal_name(profile, site->literal);
    step->place = bp_stack_place(profile, site->stack);
    step->capture = capture_at(profile, site->literal, link->offset);
    if (!step->capture)
        step->edge = bp_profile_format(profile, "captures, at offset %" PRId64, link->offset);
    else if (step->capture->kind == BP_CAPTURE_CELL)
        step->edge = "captures";
    else
        step->edge = bp_profile_format(profile, "captures '%s' (%s)", step->capture->name,
                                       step->capture->type);
}

/* `holder` is the capture through which the previous step holds this one, or NULL. */
static struct bp_cycle_step describe_step(struct bp_profile *profile,
                                          const struct bp_cycle_link *link,
                                          const struct bp_capture *holder)
{
    struct bp_cycle_step step = {.literal = BP_NONE, .size = link->size};
    if (link->site == BP_NONE) {
        step.kind = BP_OBJECT_MALLOC;
        step.name = bp_profile_format(profile, "%s of malloc memory", bp_bytes(link->size).text);
        step.edge = bp_profile_format(profile, "holds, at offset %" PRId64, link->offset);
    } else if (profile->sites[link->site].kind == BP_SITE_CELL_MOVE) {
        step.kind = BP_OBJECT_CELL;
        step.name = holder ? bp_profile_format(profile, "__block variable '%s'", holder->name)
                           : "__block variable";
        step.edge = "holds";
    } else {
        describe_block(profile, link, &step);
    }
    return step;
}

static int32_t literal_of(const struct bp_profile *profile, const struct bp_cycle_link *link)
{
    return link->site == BP_NONE ? BP_NONE : profile->sites[link->site].literal;
}

void bp_draft_cycle(struct bp_profile *profile, struct bp_finding *finding,
                    const struct bp_leak *leak)
{
    size_t length = leak->cycle_length, first = 0;
    if (!length || (finding->cycle_length && finding->cycle_length <= length))
        return;
    /* Where the scan entered the cycle depends on addresses; the source order does not. */
    for (size_t i = 1; i < length; i++) {
        if (bp_literal_compare(profile, literal_of(profile, &leak->cycle[i]),
                               literal_of(profile, &leak->cycle[first])) < 0)
            first = i;
    }
    finding->cycle = g_renew(struct bp_cycle_step, finding->cycle, length);
    finding->cycle_length = length;
    for (size_t i = 0; i < length; i++)
        finding->cycle[i] = describe_step(profile, &leak->cycle[(first + i) % length],
                                          i ? finding->cycle[i - 1].capture : NULL);
}
