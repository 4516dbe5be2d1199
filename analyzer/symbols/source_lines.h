/* analyzer/symbols/source_lines.h: the text of the lines that reports lead with. */
#pragma once
#include "analyzer/profile/profile.h"

/* `built[frame]` is the modification time of the binary from which that frame was just looked up,
 * or 0. Only those frames get text, so a profile cannot name a file for us to read; and only from
 * files no newer than that, since an edited file would give wrong lines. */
void bp_attach_source_lines(struct bp_profile *profile, const int64_t *built);

void bp_remove_source_lines(struct bp_profile *profile);
