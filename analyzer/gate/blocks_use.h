/* analyzer/gate/blocks_use.h: whether a program that left no profile should have. */
#pragma once
#include <stdbool.h>

/* False for a file that cannot be read, or is no ELF file. */
bool bp_file_uses_blocks(const char *path);
