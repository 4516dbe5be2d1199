/* analyzer/live/live_profile.h: the profile of a running process and its descendants, as of now. */
#pragma once
#include "analyzer/symbols/symbolize.h"

#include <sys/types.h>

/* Returns a symbolized profile. `earlier` may be NULL, or an earlier result whose symbols are
 * reused, so that binaries are read only for new frames; literals then lack their captures. */
struct bp_profile *bp_read_live_profile(pid_t pid, const struct bp_profile *earlier,
                                        const struct bp_symbol_options *options,
                                        struct bp_error *err);
