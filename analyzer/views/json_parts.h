/* analyzer/views/json_parts.h: pieces of the analysis as JSON, for every format built on it.
 * Each returns a new reference: JSON null for a NULL place or for BP_NONE. */
#pragma once
#include "analyzer/analysis/analysis.h"

#include <jansson.h>

/* json_pack() wants exactly this type for "I". */
#define BP_INT(number) ((json_int_t)(number))

json_t *bp_place_json(const struct bp_profile *profile, const struct bp_place *place);
json_t *bp_stack_json(const struct bp_profile *profile, int32_t stack); /* innermost first */
json_t *bp_trail_json(const struct bp_profile *profile, const struct bp_hops *trail);
json_t *bp_literal_json(const struct bp_profile *profile, int32_t literal); /* with its captures */
json_t *bp_hot_spot_json(const struct bp_profile *profile, const struct bp_hot_spot *spot);
json_t *bp_finding_json(const struct bp_profile *profile, const struct bp_finding *finding);
json_t *bp_advice_json(const struct bp_profile *profile, const struct bp_advice *advice);
json_t *bp_process_json(const struct bp_profile *profile, const struct bp_process *process);
json_t *bp_note_json(const struct bp_note *note);
json_t *bp_notes_json(const struct bp_notes *notes);
json_t *bp_totals_json(const struct bp_analysis *analysis);
