#include "runtime/plain/checkers.h"

#include "runtime/arch/valgrind.h"

#include <stddef.h>

/* Every sanitizer that replaces malloc defines this: ASan, LSan, MSan, TSan and HWASan. */
extern size_t __sanitizer_get_allocated_size(const volatile void *pointer)
    __attribute__((weak, visibility("default")));

bool blocks_memory_is_checked(void)
{
    return __sanitizer_get_allocated_size != NULL || blocks_running_on_valgrind();
}
