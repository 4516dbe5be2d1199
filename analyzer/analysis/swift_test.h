/* analyzer/analysis/swift_test.h: which of a Swift package's tests made something. */
#pragma once
#include "analyzer/profile/profile.h"

/* By SwiftPM's layout. `place` may be NULL. */
bool bp_is_test_code(const struct bp_profile *profile, const struct bp_place *place);

/* The outermost function of the user's that a test framework called, or NULL. */
const struct bp_place *bp_test_on(const struct bp_profile *profile, int32_t stack);
