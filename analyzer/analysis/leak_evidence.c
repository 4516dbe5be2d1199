/* Lost and reachable objects: one finding for each place that is to blame. */
#include "analyzer/analysis/blame.h"
#include "analyzer/analysis/cell_name.h"
#include "analyzer/analysis/evidence.h"
#include "analyzer/analysis/leak_kind.h"
#include "analyzer/analysis/swift_cycle.h"
#include "analyzer/analysis/swift_test.h"
#include "analyzer/base/array.h"
#include "analyzer/profile/leaks.h"
#include "analyzer/profile/place.h"

static const char *cell_name(struct bp_profile *profile, const struct bp_site *move)
{
    g_autofree char *name = bp_cell_name(profile, move);
    return bp_profile_text(profile, name);
}

static void add_member(struct bp_profile *profile, struct bp_finding *finding,
                       const struct bp_site *site, enum bp_role role, int64_t count)
{
    bool is_cell = site->kind == BP_SITE_CELL_MOVE;
    *BP_APPEND(finding->members, finding->member_count) = (struct bp_member){
        .kind = is_cell ? BP_OBJECT_CELL : BP_OBJECT_BLOCK,
        .role = role,
        .name = is_cell ? cell_name(profile, site) : bp_literal_name(profile, site->literal),
        .literal = site->literal,
        .place = bp_stack_place(profile, site->stack),
        .count = count,
        .bytes = count * site->size,
    };
    *(is_cell ? &finding->cells : &finding->count) += count;
    finding->bytes += count * site->size;
}

static void add_root(struct bp_profile *profile, struct bp_finding *finding,
                     const struct bp_leak_member *member, const struct bp_blame *blame)
{
    const struct bp_event *blamed = blame->events;
    int32_t made = profile->sites[member->site].stack;
    bool is_extra = blamed->kind == BP_SITE_RETAIN;
    const char *copied = finding->is_unprofiled              ? "written"
                         : blamed->kind == BP_SITE_CELL_MOVE ? "moved to the heap"
                                                             : "copied";
    if (finding->is_swift)
        copied = "made";
    else
        bp_blame_draft_ledger(profile, blame, finding);
    bp_draft_trace(profile, finding, BP_TRACE_UNBALANCED, is_extra ? "retained" : copied,
                   blamed->stack, member->count);
    if (is_extra)
        bp_draft_trace(profile, finding, BP_TRACE_COPY, "first copied", made, member->count);
}

/* The members of the highest standing are the roots, which the finding is about. */
static int standing(const struct bp_profile *profile, const struct bp_leak_member *member)
{
    static const int of_role[] = {
        [BP_ROLE_INDIRECT] = 0, [BP_ROLE_DIRECT] = 2, [BP_ROLE_CYCLE] = 4};
    return of_role[member->role] + (profile->sites[member->site].kind == BP_SITE_COPY);
}

/* It counts the objects that own the cycles, and not the blocks inside them. */
static void draft_swift_cycle(struct bp_drafts *drafts, enum bp_finding_kind kind,
                              const struct bp_leak *leak, struct bp_swift_cycle cycle)
{
    struct bp_profile *profile = drafts->profile;
    bool has_block = false; /* one that only hangs from the cycle may be there by a stale word */
    for (size_t i = 0; i < leak->member_count; i++)
        has_block |= leak->members[i].role == BP_ROLE_CYCLE;
    int32_t stack =
        has_block && !bp_process_has(&profile->processes[leak->process], BP_CAVEAT_UNPROFILED)
            ? bp_leak_site(profile, leak)->stack
            : BP_NONE;
    const struct bp_step *owner = &leak->cycle[cycle.owner];
    const struct bp_place *place = cycle.closure ? cycle.closure : bp_stack_place(profile, stack);
    /* A library's closure is one for all its users, so it takes the class to tell them apart. */
    struct bp_cause cause = {kind, cycle.closure ? 0 : (int64_t)(uintptr_t)owner->type,
                             bp_cause_of_place(place)};
    struct bp_finding *finding = bp_draft(drafts, cause, leak->process);
    finding->place = place;
    finding->is_swift = true;
    finding->subject = owner->kind == BP_STEP_OBJECT ? owner->type : NULL;
    finding->count += leak->roots;
    for (size_t i = 0; i < leak->member_count; i++)
        finding->bytes += leak->members[i].count * profile->sites[leak->members[i].site].size;
    bp_draft_trace(profile, finding, BP_TRACE_COPY, "made", stack, leak->roots);
    finding->test = finding->test ? finding->test : bp_test_on(profile, stack);
    if (!finding->test && bp_is_test_code(profile, place))
        finding->test = place;
    bp_draft_steps(profile, finding, leak);
}

/* In Objective-C, an object's copy is made by its setter, whichever block it is given. So the line
 * to fix is the literal's. NULL for any other leak. */
static const struct bp_place *held_objc_block(const struct bp_profile *profile,
                                              const struct bp_leak *leak)
{
    int32_t first = BP_NONE;
    for (size_t i = 0; (leak->cycle_length || leak->path_length) && i < leak->member_count; i++) {
        int32_t literal = profile->sites[leak->members[i].site].literal;
        if (leak->members[i].role != BP_ROLE_INDIRECT &&
            bp_literal_compare(profile, literal, first) < 0)
            first = literal;
    }
    const struct bp_place *written = bp_literal_place(profile, first);
    return bp_place_is_objc(written) && !written->system ? written : NULL;
}

static void draft_leak(struct bp_drafts *drafts, const struct bp_leak *leak)
{
    struct bp_profile *profile = drafts->profile;
    enum bp_finding_kind kind = bp_kind_of_leak(profile, leak);
    if (kind == BP_FINDING_REACHABLE)
        return;
    struct bp_swift_cycle cycle = bp_read_swift_cycle(profile, leak);
    if (cycle.is_users) {
        draft_swift_cycle(drafts, kind, leak, cycle);
        return;
    }
    int highest = 0;
    for (size_t i = 0; i < leak->member_count; i++)
        highest = MAX(highest, standing(profile, &leak->members[i]));
    g_autofree struct bp_blame *blames = g_new0(struct bp_blame, leak->member_count);
    const struct bp_place *place = NULL, *client = NULL;
    for (size_t i = 0; i < leak->member_count; i++) {
        const struct bp_leak_member *member = &leak->members[i];
        if (standing(profile, member) < highest)
            continue;
        blames[i] = bp_blame_leak(profile, member);
        const struct bp_event *blamed = blames[i].events;
        if (bp_place_compare(blamed->place, place) < 0) {
            place = blamed->place;
            client = blamed->client;
        }
    }
    /* In Swift, the line that hands a closure over is often the compiler's. */
    const struct bp_place *written =
        bp_literal_place(profile, bp_leak_site(profile, leak)->literal);
    if (written && !written->system && bp_place_is_swift(profile, written) &&
        (!place || !place->line))
        place = written;
    if (held_objc_block(profile, leak))
        place = held_objc_block(profile, leak);
    struct bp_cause cause = {kind, .where = bp_cause_of_place(place)};
    struct bp_finding *finding = bp_draft(drafts, cause, leak->process);
    finding->place = place;
    finding->is_unprofiled =
        bp_process_has(&profile->processes[leak->process], BP_CAVEAT_UNPROFILED);
    finding->is_swift = bp_place_is_swift(profile, place);
    finding->test =
        finding->test ? finding->test : bp_test_on(profile, bp_leak_site(profile, leak)->stack);
    if (kind == BP_FINDING_POSSIBLE_LEAK)
        finding->owner = bp_possible_owner(profile, leak);
    if (bp_place_compare(client, finding->client) < 0)
        finding->client = client;
    finding->holder_bytes = MAX(finding->holder_bytes, leak->holder_bytes);
    for (size_t i = 0; i < leak->member_count; i++) {
        const struct bp_leak_member *member = &leak->members[i];
        const struct bp_site *site = &profile->sites[member->site];
        add_member(profile, finding, site, member->role, member->count);
        if (!blames[i].count)
            continue;
        add_root(profile, finding, member, &blames[i]);
        bp_blame_clear(&blames[i]);
        if (bp_literal_compare(profile, site->literal, finding->literal) < 0)
            finding->literal = site->literal;
    }
    bp_draft_steps(profile, finding, leak);
}

/* Where blocks from the blamed place are freed when they do not leak shows which path skips it. */
static void add_usual_releases(struct bp_drafts *drafts)
{
    const struct bp_profile *profile = drafts->profile;
    BP_FOR_EACH_ROW (i, drafts->scope.sites) {
        const struct bp_site *site = &profile->sites[i];
        if (site->kind != BP_SITE_COPY || site->parent != BP_NONE ||
            site->last_release == BP_NONE || profile->sites[site->last_release].parent != BP_NONE)
            continue;
        struct bp_cause cause = {BP_FINDING_LEAK,
                                 .where = bp_cause_of_place(bp_stack_place(profile, site->stack))};
        struct bp_finding *finding = bp_find_draft(drafts, cause);
        if (finding && !finding->is_swift)
            bp_draft_trace(profile, finding, BP_TRACE_RELEASE, "others from there were released",
                           profile->sites[site->last_release].stack, site->freed);
    }
}

void bp_draft_leaks(struct bp_drafts *drafts)
{
    if (!drafts->profile->leak_count)
        return;
    BP_FOR_EACH_ROW (i, drafts->scope.leaks)
        draft_leak(drafts, &drafts->profile->leaks[i]);
    add_usual_releases(drafts);
}

static struct bp_cause reachable_cause(const struct bp_profile *profile, const struct bp_site *site)
{
    return (struct bp_cause){BP_FINDING_REACHABLE,
                             .where = bp_cause_of_place(bp_stack_place(profile, site->stack))};
}

static void add_paths(struct bp_drafts *drafts)
{
    struct bp_profile *profile = drafts->profile;
    BP_FOR_EACH_ROW (i, drafts->scope.leaks) {
        const struct bp_leak *leak = &profile->leaks[i];
        const struct bp_site *site = bp_leak_site(profile, leak);
        struct bp_finding *finding = leak->fate == BP_FATE_REACHABLE && site->reachable &&
                                             bp_kind_of_leak(profile, leak) == BP_FINDING_REACHABLE
                                         ? bp_find_draft(drafts, reachable_cause(profile, site))
                                         : NULL;
        if (finding && (site->parent == BP_NONE || leak->retained_bytes))
            bp_draft_steps(profile, finding, leak);
    }
}

void bp_draft_reachable(struct bp_drafts *drafts, const int64_t *unreachable)
{
    struct bp_profile *profile = drafts->profile;
    BP_FOR_EACH_ROW (i, drafts->scope.sites) {
        const struct bp_site *site = &profile->sites[i];
        int64_t count = site->reachable - unreachable[i];
        if (count <= 0 || !bp_site_allocates(site) ||
            (site->stack == BP_NONE && site->literal == BP_NONE))
            continue;
        struct bp_finding *finding =
            bp_draft(drafts, reachable_cause(profile, site), site->process);
        finding->is_unprofiled =
            bp_process_has(&profile->processes[site->process], BP_CAVEAT_UNPROFILED);
        bool nested = site->parent != BP_NONE;
        finding->place = bp_stack_place(profile, site->stack);
        finding->is_swift = bp_place_is_swift(profile, finding->place);
        add_member(profile, finding, site, nested ? BP_ROLE_INDIRECT : BP_ROLE_DIRECT, count);
        if (site->stack != BP_NONE)
            *BP_APPEND(finding->stacks, finding->stack_count) = site->stack;
        bp_draft_trace(profile, finding, BP_TRACE_COPY,
                       finding->is_unprofiled ? "written" : "copied", site->stack,
                       site->kind == BP_SITE_COPY ? count : 0);
        if (!nested && bp_literal_compare(profile, site->literal, finding->literal) < 0)
            finding->literal = site->literal;
    }
    add_paths(drafts);
}
