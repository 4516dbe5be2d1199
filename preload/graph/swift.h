/* preload/graph/swift.h: Swift's objects: which of their words are references, how many references
 * each has, and what they and their closures are called. */
#pragma once
#include "preload/graph/language.h"

extern BP_HIDDEN const struct bp_language bp_swift_language;
