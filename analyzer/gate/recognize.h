/* analyzer/gate/recognize.h: which of today's findings a baseline already lists.
 * An entry excuses one finding at most, so one more finding than before is always new. */
#pragma once
#include "analyzer/gate/baseline.h"

/* Sets known[i] for each finding, and used[i] for each entry. Both start false. */
void bp_recognize(const struct bp_baseline *findings, bool *known,
                  const struct bp_baseline *baseline, bool *used);
