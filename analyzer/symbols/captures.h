/* analyzer/symbols/captures.h: what a block holds, from the __block_literal_N struct with which
 * clang describes the first parameter of its function. */
#pragma once
#include "analyzer/profile/profile.h"

#include <elfutils/libdw.h>

/* False if `invoke` has no such struct, or it is not of this literal's size. */
bool bp_find_block_layout(Dwarf_Die *invoke, const struct bp_literal *literal, Dwarf_Die *layout);

/* Sets the literal's `captures`, `declared_type` and `described`. */
void bp_describe_captures(struct bp_profile *profile, Dwarf_Die *layout,
                          struct bp_literal *literal);

/* Sets the misuse's `word` and `pointer`. Only a pointer to data counts, also inside a struct or an
 * array; not one in a union, nor padding, a function, a block or a cell. */
void bp_describe_word(struct bp_profile *profile, Dwarf_Die *layout, struct bp_misuse *misuse);
