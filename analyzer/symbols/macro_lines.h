/* analyzer/symbols/macro_lines.h: all the code in a macro's argument has the macro's first line, as
 * in a Block_copy(^{ ... }) of several lines. */
#pragma once
#include "analyzer/profile/profile.h"

/* Sets `line_is_blocks` of such places. Call once literals have their source lines. */
void bp_mark_macro_lines(struct bp_profile *profile);
