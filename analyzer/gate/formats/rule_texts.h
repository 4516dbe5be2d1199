/* analyzer/gate/formats/rule_texts.h: each kind of finding in general, for a service that shows it
 * to someone who has not read the manual. */
#pragma once
#include "analyzer/analysis/finding.h"

struct bp_rule_text {
    const char *summary, *cause, *help; /* sentences */
};

extern const struct bp_rule_text bp_rule_texts[BP_FINDING_KIND_COUNT];
