/* preload/arch/patching.h: memory for stubs, and leave to change a module. Call exclusively. */
#pragma once
#include "preload/common/module.h"

/* Writable memory within a relative jump of the module, or an empty range. */
struct bp_range bp_stubs_map(const struct bp_loaded_module *module, size_t size);

/* Makes the stubs executable and all of the module writable. If the system forbids either, it
 * unmaps the stubs and leaves the module as it was. */
bool bp_patching_begin(const struct bp_loaded_module *module, struct bp_range stubs);
bool bp_patching_unprotect(const struct bp_loaded_module *module); /* the same, without stubs */
void bp_patching_end(const struct bp_loaded_module *module);
