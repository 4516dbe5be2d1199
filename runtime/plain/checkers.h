/* runtime/plain/checkers.h: notices tools that watch malloc, and would be blind to the pool. */
#pragma once

#include <stdbool.h>

/* True under Valgrind and the sanitizers. The answer never changes within a process. */
bool blocks_memory_is_checked(void);
