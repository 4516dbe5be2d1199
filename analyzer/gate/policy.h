/* analyzer/gate/policy.h: what a team has asked the gate to fail on. */
#pragma once
#include "analyzer/analysis/finding.h"
#include "analyzer/base/options.h"

enum bp_budget { BP_BUDGET_LEAKED_BYTES, BP_BUDGET_COPIES, BP_BUDGET_PEAK_BYTES, BP_BUDGET_COUNT };
enum { BP_NO_LIMIT = -1 };

struct bp_policy {
    unsigned kinds;
    int64_t limits[BP_BUDGET_COUNT];
    bool allow_killed;
    struct bp_words ignored_programs; /* patterns */
};

/* True if it does not matter that the program at `path` cannot be profiled. */
bool bp_policy_ignores(const struct bp_policy *policy, const char *path);

/* In any case of letters. BP_NONE for an unknown name. */
int bp_kind_named(const char *name);

/* Sets the mend for an unknown name, listing the kinds and then `more`. Returns false. */
bool bp_offer_kinds(const char *more, struct bp_error *err);

/* Reads the values of --fail-on: each is a list of kinds and groups, separated by commas. */
bool bp_parse_kinds(const struct bp_words *lists, unsigned *kinds, struct bp_error *err);
