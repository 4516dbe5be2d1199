/* analyzer/analysis/blame/nearness.h: guesses which release goes with which copy, from how closely
 * they are written. The guess orders the suspects, and never clears one. */
#pragma once
#include "analyzer/analysis/blame/event.h"

/* Takes the pairs that it makes off the events' `unpaired`, nearest first. */
void bp_pair_by_nearness(const struct bp_profile *profile, struct bp_event *events, size_t count);
