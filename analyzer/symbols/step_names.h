/* analyzer/symbols/step_names.h: names the steps of a path or a cycle by following types from a
 * variable or a block: `route_table[3]`, then `struct session` and `.on_close`. */
#pragma once
#include "analyzer/symbols/module_symbols.h"

/* The module that a step's type is to be had from, or BP_NONE if it follows from the step before.
 */
int32_t bp_step_module(const struct bp_profile *profile, const struct bp_step *step);

/* Names the steps that follow from those of the lookup's module. */
void bp_name_steps(struct bp_lookup *lookup, struct bp_step *steps, size_t count);
