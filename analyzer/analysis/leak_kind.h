/* analyzer/analysis/leak_kind.h: what a scan's leak or holding amounts to. The scan says only what
 * points to what; whether that is an error is decided here, once. */
#pragma once
#include "analyzer/analysis/finding.h"

/* A leak, a retain cycle, a possible leak, abandoned, or else reachable, which is no finding. */
enum bp_finding_kind bp_kind_of_leak(const struct bp_profile *profile, const struct bp_leak *leak);

/* False if it is merely reachable, whatever symbols may yet say. */
bool bp_may_be_finding(const struct bp_leak *leak);

/* For a possible leak: the place in the running function that may own it, or NULL. */
const struct bp_place *bp_possible_owner(const struct bp_profile *profile,
                                         const struct bp_leak *leak);
