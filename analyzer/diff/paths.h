/* analyzer/diff/paths.h: which of the ways from a root to a block hold more, or less. */
#pragma once
#include "analyzer/diff/diff.h"

/* Sets the diff's `paths`. It leaves them empty unless both runs have a leak verdict. */
void bp_compare_paths(struct bp_diff *diff);
