/* analyzer/analysis/blame/suspects.h: the rules by which a ledger's lines are cleared or accused.
 * docs/findings.md states them. Each has earned its place in tests/blame/. */
#pragma once
#include "analyzer/analysis/blame.h"

/* The side of the ledger that has too many: the sign of its changes. */
enum bp_sought { BP_SEEK_RELEASE = -1, BP_SEEK_COPY = 1 };

/* Folds the events that have one place and caller, judges them, and orders them. There must be one
 * on the sought side. Nothing is certain unless the ledger `is_whole`: it has every event of its
 * blocks, and none of others. */
void bp_find_suspects(const struct bp_profile *profile, struct bp_blame *blame,
                      enum bp_sought sought, bool is_whole);
