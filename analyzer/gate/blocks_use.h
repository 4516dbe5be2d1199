/* analyzer/gate/blocks_use.h: how a program uses Blocks, judged by its file alone. */
#pragma once

enum bp_blocks_use {
    BP_BLOCKS_UNUSED,    /* or not ELF, or unreadable; its libraries may still use them */
    BP_BLOCKS_IMPORTED,  /* from a shared runtime, which the preload can stand in for */
    BP_BLOCKS_LINKED_IN, /* it holds a runtime of its own */
};

enum bp_blocks_use bp_blocks_use_of(const char *path);
