#include "analyzer/gate/occurrences.h"

#include "analyzer/analysis/blame.h"
#include "analyzer/analysis/leak_kind.h"
#include "analyzer/analysis/swift_cycle.h"
#include "analyzer/gate/policy.h"
#include "analyzer/profile/leaks.h"

struct sieve {
    struct bp_profile *profile;
    bp_occurrence_visitor *visit;
    void *context;
};

static void add_site(struct bp_occurrence *occurrence, const struct bp_profile *profile,
                     int32_t site)
{
    if (site != BP_NONE)
        occurrence->stacks[occurrence->stack_count++] = profile->sites[site].stack;
}

static bool removes_root(const struct sieve *sieve, enum bp_finding_kind kind,
                         const struct bp_leak_member *member)
{
    const struct bp_site *site = &sieve->profile->sites[member->site];
    bool in_cycle = member->role == BP_ROLE_CYCLE;
    if (member->role == BP_ROLE_INDIRECT || (in_cycle && site->kind == BP_SITE_CELL_MOVE))
        return false;
    struct bp_occurrence occurrence = {
        .kind = kind == BP_FINDING_RETAIN_CYCLE && !in_cycle ? BP_FINDING_LEAK : kind,
        .literal = site->literal};
    g_auto(bp_blame) blame = bp_blame_leak(sieve->profile, member);
    for (size_t i = 0; i < MIN(blame.suspect_count, BP_MOST_SUSPECTS); i++)
        occurrence.stacks[occurrence.stack_count++] = blame.events[i].stack;
    add_site(&occurrence, sieve->profile, member->site);
    return sieve->visit(&occurrence, sieve->context);
}

static bool removes_swift_cycle(const struct sieve *sieve, enum bp_finding_kind kind,
                                const struct bp_leak *leak, const struct bp_place *closure)
{
    struct bp_occurrence occurrence = {.kind = kind, .literal = BP_NONE};
    if (closure)
        occurrence.stacks[occurrence.stack_count++] =
            bp_profile_add_stack(sieve->profile, BP_NONE, closure->frame);
    occurrence.stacks[occurrence.stack_count++] = bp_leak_site(sieve->profile, leak)->stack;
    return sieve->visit(&occurrence, sieve->context);
}

static void drop_member(struct bp_leak *leak, size_t index)
{
    g_free(leak->members[index].ledger);
    leak->members[index] = leak->members[--leak->member_count];
}

static void drop_role(struct bp_leak *leak, enum bp_role role)
{
    for (size_t i = leak->member_count; i--;) {
        if (leak->members[i].role == role)
            drop_member(leak, i);
    }
}

static bool has_root(const struct bp_leak *leak)
{
    for (size_t i = 0; i < leak->member_count; i++) {
        if (leak->members[i].role != BP_ROLE_INDIRECT)
            return true;
    }
    return false;
}

/* Returns false if nothing is left of the leak, which then owns no memory. */
static bool sift_leak(const struct sieve *sieve, struct bp_leak *leak)
{
    size_t before = leak->member_count;
    enum bp_finding_kind kind = bp_kind_of_leak(sieve->profile, leak);
    if (kind == BP_FINDING_REACHABLE)
        return true;
    struct bp_swift_cycle swift = bp_read_swift_cycle(sieve->profile, leak);
    if (swift.is_users && !removes_swift_cycle(sieve, kind, leak, swift.closure))
        return true;
    bool cycle_removed = swift.is_users;
    for (size_t i = before; !swift.is_users && i--;) {
        if (removes_root(sieve, kind, &leak->members[i])) {
            cycle_removed |= leak->members[i].role == BP_ROLE_CYCLE;
            drop_member(leak, i);
        }
    }
    if (cycle_removed) {
        drop_role(leak, BP_ROLE_CYCLE);
        leak->cycle_length = 0;
    }
    if (!swift.is_users && (leak->member_count == before || has_root(leak)))
        return true;
    while (leak->member_count)
        drop_member(leak, 0);
    g_free(leak->members);
    g_free(leak->cycle);
    g_free(leak->path);
    return false;
}

static bool sift_misuse(const struct sieve *sieve, const struct bp_misuse *misuse)
{
    if (misuse->kind == BP_MISUSE_DANGLING_CAPTURE && misuse->word == BP_WORD_OTHER)
        return true; /* it is no pointer, so no finding */
    struct bp_occurrence occurrence = {
        bp_kind_named(bp_misuse_kind_names[misuse->kind]), misuse->literal, {misuse->stack}, 1};
    add_site(&occurrence, sieve->profile, misuse->copy_site);
    add_site(&occurrence, sieve->profile, misuse->release_site);
    return !sieve->visit(&occurrence, sieve->context);
}

static void sift_reachable(const struct sieve *sieve, struct bp_site *site)
{
    struct bp_occurrence occurrence = {BP_FINDING_REACHABLE, site->literal, {site->stack}, 1};
    if (site->reachable && sieve->visit(&occurrence, sieve->context))
        site->reachable = 0;
}

/* Moves the rows that are kept to the end of the profile's shortened tables. */
static void sift_process(const struct sieve *sieve, struct bp_process *process)
{
    struct bp_profile *profile = sieve->profile;
    struct bp_process whole = *process;
    process->first_leak = profile->leak_count;
    for (size_t i = whole.first_leak; i < whole.first_leak + whole.leak_count; i++) {
        if (sift_leak(sieve, &profile->leaks[i]))
            profile->leaks[profile->leak_count++] = profile->leaks[i];
    }
    process->leak_count = profile->leak_count - process->first_leak;
    process->first_misuse = profile->misuse_count;
    for (size_t i = whole.first_misuse; i < whole.first_misuse + whole.misuse_count; i++) {
        if (sift_misuse(sieve, &profile->misuses[i]))
            profile->misuses[profile->misuse_count++] = profile->misuses[i];
    }
    process->misuse_count = profile->misuse_count - process->first_misuse;
}

void bp_sift_occurrences(struct bp_profile *profile, bp_occurrence_visitor *visit, void *context)
{
    struct sieve sieve = {profile, visit, context};
    profile->leak_count = profile->misuse_count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        sift_process(&sieve, &profile->processes[i]);
    for (size_t i = 0; i < profile->site_count; i++)
        sift_reachable(&sieve, &profile->sites[i]);
}
