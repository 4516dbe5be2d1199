/* preload/arch/cpu.h: picks the processor. A port supplies the same files in a folder of its own.
 */
#pragma once
#if defined(__x86_64__)
#include "preload/arch/x86_64/cpu.h"
#else
#error "the preload supports only x86-64"
#endif
