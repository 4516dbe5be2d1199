/* analyzer/analysis/blame/ledger.h: a leaked member's ledger, sorted into its two sides.
 * It always balances: the acquisitions add up to the releases and `remaining`. */
#pragma once
#include "analyzer/analysis/blame/event.h"
#include "analyzer/analysis/blame/transport.h"

struct bp_events {
    /* One row of the transportation problem is kept for the references that remain. */
    struct bp_event items[BP_TRANSPORT_MAX - 1];
    size_t count;
};

struct bp_sorted_ledger {
    struct bp_events taken;   /* the first copy, then the rest in source order */
    struct bp_events given;   /* in source order */
    struct bp_events skipped; /* releases that only the literal's other blocks had */
    int64_t remaining;        /* at least 1 */
};

/* Free it with g_free(). */
struct bp_sorted_ledger *bp_sort_ledger(const struct bp_habits *habits,
                                        const struct bp_leak_member *member);
