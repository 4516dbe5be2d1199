/* analyzer/analysis/match/match.h: the one answer to whether two findings, or two hot spots, of
 * different runs are the same. docs/ci.md states the rules. */
#pragma once
#include "analyzer/analysis/match/traits.h"

/* For each entry, the `item` of its partner on the other side, or BP_NONE. Entries share a partner
 * only if they are parts of what the other side sees as one finding: see `splits`. */
struct bp_partners {
    int32_t *of_old, *of_new;
};

struct bp_partners bp_match(const struct bp_trait_list *old, const struct bp_trait_list *new);
void bp_partners_clear(struct bp_partners *partners);

typedef struct bp_partners bp_partners;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bp_partners, bp_partners_clear)
