/* preload/hooks/host_quarantine.h: keeps the latest blocks that the program's own runtime has freed
 * out of use, so that a late call, copy or release finds the block as it was.
 * The runtime still destroys the block. Only its last step, the call of free, is put off.
 * Threads: any, without a lock. */
#pragma once
#include "preload/host/modules.h"
#include "preload/objects/note.h"

/* Leads a runtime's own calls of free to the quarantine, and returns whether there were any. Call
 * exclusively. */
bool bp_host_quarantine_attach(const struct bp_loaded_module *runtime);

/* Calls `release`, and keeps the block if that frees it. A runtime that frees a block in any other
 * way earns the caveat that late uses went unchecked. */
void bp_host_quarantine_release(void (*release)(const void *), const void *block, bool is_last);
