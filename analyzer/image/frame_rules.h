/* analyzer/image/frame_rules.h: applies the unwind rules of one frame to an image's memory. */
#pragma once
#include "preload/graph/image.h"

#include <elfutils/libdw.h>

/* False if the frame has no caller, or its rules are not understood. */
bool bp_follow_frame_rules(struct bp_image *image, Dwarf_Frame *rules,
                           const struct bp_registers *callee, struct bp_registers *caller);
