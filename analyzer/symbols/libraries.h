/* analyzer/symbols/libraries.h: code that the user asks to have treated as the system's is. */
#pragma once
#include "analyzer/base/options.h"
#include "analyzer/profile/profile.h"

/* Marks each place whose function, source file or module one of the patterns matches. */
void bp_mark_libraries(struct bp_profile *profile, const struct bp_words *patterns);
