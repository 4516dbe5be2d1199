/* analyzer/analysis/blame/habits.h: what each place did to all the blocks of a literal, leaked or
 * not. Blocks that were freed show how the leaked ones should have been treated. */
#pragma once
#include "analyzer/profile/profile.h"

/* The sites of one kind, literal and place, over every process. */
struct bp_habit {
    int32_t site;         /* the first of them in stack order */
    int64_t count;        /* events */
    int64_t leaked_count; /* those that befell a leaked block */
    int64_t freed;        /* for copies */
    bool frees;           /* for releases: it has been a block's last */
};

struct bp_habits {
    const struct bp_profile *profile;
    struct bp_habit *items;
    size_t count;
    int32_t *by_site;  /* indexes of `items`; BP_NONE where the literal has no leak to explain */
    GArray **releases; /* for each literal, NULL or the int32_t indexes of its release habits */
};

/* The profile is symbolized, and outlives the result. */
struct bp_habits *bp_habits_new(const struct bp_profile *profile);
void bp_habits_free(struct bp_habits *habits);

typedef struct bp_habits bp_habits;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bp_habits, bp_habits_free)

/* True if the ledger has an extra reference, so that the first copy may be innocent. */
bool bp_member_was_retained(const struct bp_profile *profile, const struct bp_leak_member *member);

/* NULL for a site that has none. */
const struct bp_habit *bp_habit_of(const struct bp_habits *habits, int32_t site);
