/* preload/graph/objc.h: Objective-C's objects, on libobjc2 and ObjFW. */
#pragma once
#include "preload/graph/language.h"

extern BP_HIDDEN const struct bp_language bp_objc_language;
