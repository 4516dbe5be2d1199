/* Linked in place of the runtime's own answer, so that ThreadSanitizer gets to see the pool. */
#include "runtime/plain/checkers.h"

bool blocks_memory_is_checked(void)
{
    return false;
}
