/* analyzer/gate/recognize.h: which of today's findings a baseline already lists.
 * An entry excuses one finding at most, so one more finding than before is always new. */
#pragma once
#include "analyzer/gate/traits.h"

/* Sets known[i] for each finding, and used[i] for each entry. Both start false. */
void bp_recognize(const struct bp_trait_list *findings, bool *known,
                  const struct bp_trait_list *baseline, bool *used);
