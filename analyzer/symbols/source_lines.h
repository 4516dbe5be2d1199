/* analyzer/symbols/source_lines.h: the text of the lines that reports lead with. */
#pragma once
#include "analyzer/profile/profile.h"

/* Only frames that were looked up here get text, so a profile cannot name a file for us to read;
 * and only from files no newer than the binary, since an edited file would give wrong lines. */
void bp_attach_source_lines(struct bp_profile *profile);

void bp_remove_source_lines(struct bp_profile *profile);
