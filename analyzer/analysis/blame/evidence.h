/* analyzer/analysis/blame/evidence.h: weighs the clues to which release ended which reference.
 * Weights are points that add up; only their differences mean anything. */
#pragma once
#include "analyzer/analysis/blame/event.h"

/* Two accounts of a ledger that are closer than this are a toss-up. */
enum { BP_DECISIVE_POINTS = 12 };

/* For `release` having given back the reference that `acquisition` took. */
int bp_weigh_pair(const struct bp_leak_member *member, const struct bp_event *acquisition,
                  const struct bp_event *release);

/* For nothing having given it back. `skipped` are the releases that the literal's other blocks had,
 * and the leaked ones did not. */
int bp_weigh_suspect(const struct bp_habits *habits, const struct bp_leak_member *member,
                     const struct bp_event *acquisition, const struct bp_event *skipped,
                     size_t skipped_count);
