/* analyzer/analysis/draft.h: findings while their evidence is being gathered.
 * Traces, members and ledger lines are appended as they come; bp_drafts_join() folds the repeats.
 */
#pragma once
#include "analyzer/analysis/finding.h"
#include "analyzer/analysis/scope.h"

struct bp_drafts {
    struct bp_profile *profile;
    struct bp_scope scope;
    struct bp_findings findings;
    GHashTable *by_cause;
};

/* Evidence with equal causes belongs to one finding. The numbers mean what the kind wants. */
struct bp_cause {
    enum bp_finding_kind kind;
    int64_t what, where;
};

struct bp_drafts bp_drafts_begin(struct bp_profile *profile, struct bp_scope scope);

/* The finding for this cause, new if need be. It stays in place until the next call. */
struct bp_finding *bp_draft(struct bp_drafts *drafts, struct bp_cause cause, int32_t process);

/* NULL if there is none yet. */
struct bp_finding *bp_find_draft(struct bp_drafts *drafts, struct bp_cause cause);

/* Does nothing for BP_NONE. */
void bp_draft_trace(const struct bp_profile *profile, struct bp_finding *finding,
                    enum bp_trace_role role, const char *label, int32_t stack, int64_t count);

/* Ends the drafts. The findings are not yet ordered, explained or identified. */
struct bp_findings bp_drafts_join(struct bp_drafts *drafts);

/* A number for bp_cause; -1 for NULL. */
static inline int64_t bp_cause_of_place(const struct bp_place *place)
{
    return place ? place->id : -1;
}
