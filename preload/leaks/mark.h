/* preload/leaks/mark.h: marks every node that the program can still reach. */
#pragma once
#include "preload/arch/cpu.h"

/* `own` are the registers with which the calling thread's program called exit, or the like. Returns
 * how many blocks and cells are lost, or SIZE_MAX for lack of memory. */
size_t bp_mark_reachable(const struct bp_registers *own);
