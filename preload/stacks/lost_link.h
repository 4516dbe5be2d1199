/* preload/stacks/lost_link.h: the kernel tells where a thread sleeps, but not its link register. If
 * the function has not saved that, this works out who called it. Call exclusively. */
#pragma once
#include "preload/stacks/walk.h"

/* 0 if none is needed, or none fits. */
uintptr_t bp_guess_link(const struct bp_position *sleeper, const struct bp_range *stack);
