/* analyzer/image/threads.h: from each thread's registers to its frames and its stack. */
#pragma once
#include "analyzer/image/outside_image.h"

/* Call once the modules are known. Also finds the stacks that ended threads have left. */
void bp_unwind_threads(struct bp_outside_image *outside);
