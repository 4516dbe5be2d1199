/* Misuses: one finding for each bug, however many places trip over it. */
#include "analyzer/analysis/blame.h"
#include "analyzer/analysis/evidence.h"
#include "analyzer/analysis/wording.h"
#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/profile/place.h"

/* One for each literal that a process over-released. */
struct blames {
    struct bp_blame *items;
    size_t count;
    GHashTable *index;
};

static const struct bp_place *ended_place(const struct bp_profile *profile,
                                          const struct bp_misuse *misuse)
{
    int32_t frame = misuse->ended;
    if (frame == BP_NONE && misuse->literal != BP_NONE && misuse->kind == BP_MISUSE_STACK_ESCAPE)
        frame = profile->literals[misuse->literal].builder;
    if (frame == BP_NONE)
        return NULL;
    /* An inlined function has no frame of its own. */
    return &profile->frames[frame].places[profile->frames[frame].place_count - 1];
}

static struct bp_cause cause_of(const struct bp_profile *profile, const struct bp_misuse *misuse)
{
    int64_t use = bp_cause_of_place(bp_stack_place(profile, misuse->stack));
    int64_t copy = bp_cause_of_place(bp_site_place(profile, misuse->copy_site));
    int64_t release = bp_cause_of_place(bp_site_place(profile, misuse->release_site));
    bool known = misuse->literal != BP_NONE;
    switch (misuse->kind) {
    case BP_MISUSE_STACK_ESCAPE:
        return (struct bp_cause){BP_FINDING_STACK_ESCAPE, misuse->literal, known ? -1 : use};
    case BP_MISUSE_USE_AFTER_RELEASE:
        return (struct bp_cause){BP_FINDING_USE_AFTER_RELEASE, copy, release < 0 ? use : release};
    case BP_MISUSE_DANGLING_CAPTURE:
        return (struct bp_cause){BP_FINDING_DANGLING_CAPTURE, misuse->literal, misuse->offset};
    default:
        return (struct bp_cause){BP_FINDING_STACK_RELEASE, 0, use};
    }
}

/* The choice must not depend on which use came first, or on how threads shared the repeats. */
static bool tells_more(const struct bp_profile *profile, const struct bp_misuse *a,
                       const struct bp_misuse *b)
{
    if (a->crashed != b->crashed)
        return a->crashed;
    int order =
        bp_place_compare(bp_stack_place(profile, a->stack), bp_stack_place(profile, b->stack));
    order = order ? order : bp_literal_compare(profile, a->literal, b->literal);
    return (order ? order : bp_stack_compare(profile, a->stack, b->stack)) < 0;
}

static int32_t stack_of(const struct bp_profile *profile, int32_t site)
{
    return site == BP_NONE ? BP_NONE : profile->sites[site].stack;
}

static void take_lead_from(const struct bp_profile *profile, struct bp_finding *finding,
                           const struct bp_misuse *misuse)
{
    bool mended_at_literal =
        misuse->kind == BP_MISUSE_STACK_ESCAPE || misuse->kind == BP_MISUSE_DANGLING_CAPTURE;
    const struct bp_place *literal = bp_literal_place(profile, misuse->literal);
    finding->misuse = misuse;
    finding->literal = misuse->literal;
    finding->crashed = misuse->crashed;
    finding->place =
        mended_at_literal && literal ? literal : bp_stack_place(profile, misuse->stack);
    finding->ended = ended_place(profile, misuse);
}

static void add_misuse(const struct bp_profile *profile, struct bp_finding *finding,
                       const struct bp_misuse *misuse)
{
    finding->count += misuse->count;
    if (!finding->misuse || tells_more(profile, misuse, finding->misuse))
        take_lead_from(profile, finding, misuse);
    bp_draft_trace(profile, finding, BP_TRACE_USE, bp_use_participles[misuse->use], misuse->stack,
                   misuse->count);
    bp_draft_trace(profile, finding, BP_TRACE_COPY, "first copied",
                   stack_of(profile, misuse->copy_site), misuse->count);
    bp_draft_trace(profile, finding, BP_TRACE_RELEASE, "last reference released",
                   stack_of(profile, misuse->release_site), misuse->count);
}

static void draft_misuse(struct bp_drafts *drafts, const struct bp_misuse *misuse)
{
    struct bp_cause cause = cause_of(drafts->profile, misuse);
    add_misuse(drafts->profile, bp_draft(drafts, cause, misuse->process), misuse);
}

/* The release that finds its block gone is often innocent: an earlier one took its reference. */
static void draft_over_release(struct bp_drafts *drafts, struct blames *blames,
                               const struct bp_misuse *misuse)
{
    struct bp_profile *profile = drafts->profile;
    size_t index = (size_t)bp_index_map_intern(
        blames->index, bp_pair(misuse->process, misuse->literal), blames->count);
    if (index == blames->count)
        *BP_APPEND(blames->items, blames->count) = bp_blame_over_releases(profile, misuse);
    g_assert(blames->items);
    const struct bp_event *extra = blames->items[index].events;
    struct bp_cause cause = {BP_FINDING_OVER_RELEASE,
                             bp_cause_of_place(bp_site_place(profile, misuse->copy_site)),
                             bp_cause_of_place(extra->place)};
    struct bp_finding *finding = bp_draft(drafts, cause, misuse->process);
    add_misuse(profile, finding, misuse);
    if (bp_place_compare(extra->place, bp_stack_place(profile, misuse->stack)) &&
        bp_place_compare(extra->place, bp_site_place(profile, misuse->release_site)))
        bp_draft_trace(profile, finding, BP_TRACE_UNBALANCED, "released earlier", extra->stack,
                       misuse->count);
    if (finding->misuse != misuse)
        return;
    finding->place = extra->place;
    finding->client = extra->client;
    finding->ledger_count = 0;
    bp_blame_draft_ledger(profile, &blames->items[index], finding);
}

/* A copy of a dead block also moves its dead cells, which is the same bug. */
static bool *find_dead_block_uses(const struct bp_profile *profile, struct bp_rows misuses)
{
    bool *by_stack = g_new0(bool, profile->stack_count + 1); /* from BP_NONE up */
    BP_FOR_EACH_ROW (i, misuses) {
        const struct bp_misuse *misuse = &profile->misuses[i];
        by_stack[misuse->stack + 1] |= misuse->kind == BP_MISUSE_STACK_ESCAPE && !misuse->cell;
    }
    return by_stack;
}

void bp_draft_misuses(struct bp_drafts *drafts, struct bp_drafts *hints)
{
    g_autofree bool *uses_dead_block = find_dead_block_uses(drafts->profile, drafts->scope.misuses);
    struct blames blames = {.index = bp_index_map_new()};
    BP_FOR_EACH_ROW (i, drafts->scope.misuses) {
        const struct bp_misuse *misuse = &drafts->profile->misuses[i];
        if (misuse->kind == BP_MISUSE_STACK_ESCAPE && misuse->cell &&
            uses_dead_block[misuse->stack + 1])
            continue;
        if (misuse->kind == BP_MISUSE_OVER_RELEASE)
            draft_over_release(drafts, &blames, misuse);
        else if (misuse->kind != BP_MISUSE_DANGLING_CAPTURE || misuse->word == BP_WORD_POINTER)
            draft_misuse(drafts, misuse);
        else if (misuse->word == BP_WORD_UNKNOWN)
            draft_misuse(hints, misuse);
    }
    for (size_t i = 0; i < blames.count; i++)
        bp_blame_clear(&blames.items[i]);
    g_free(blames.items);
    g_hash_table_unref(blames.index);
}
