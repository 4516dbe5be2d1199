/* analyzer/analysis/notes.h: what a profile could not know, and how to learn it. */
#pragma once
#include "analyzer/profile/profile.h"

struct bp_note {
    const char *kind; /* a caveat's name, or no-verdict, running, dropped, unguarded, rebuilt,
                         missing, no-lines, no-process */
    const char *text; /* a sentence */
    const char *mend; /* a sentence */
};

struct bp_notes {
    struct bp_note *items; /* free with g_free(); the text belongs to the profile */
    size_t count;
};

/* One note stands for every process that it applies to. With a `process` other than BP_NONE, the
 * rest are left out. */
struct bp_notes bp_find_notes(struct bp_profile *profile, int32_t process);
