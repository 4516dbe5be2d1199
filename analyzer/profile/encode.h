/* analyzer/profile/encode.h: the parts of a profile as JSON, for save.c. */
#pragma once
#include "analyzer/profile/profile.h"

#include <jansson.h>

/* `stack_rows` gives each stack's row in the file. */
json_t *bp_encode_process(const struct bp_profile *profile, const struct bp_process *process,
                          const int32_t *stack_rows);
json_t *bp_encode_places(const struct bp_profile *profile);
json_t *bp_encode_captures(const struct bp_literal *literal);

/* The members that say who a process was and how it ended. */
json_t *bp_encode_process_facts(const struct bp_process *process);

/* json_pack() wants exactly this type for "I". */
#define BP_INT(number) ((json_int_t)(number))
