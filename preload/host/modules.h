/* preload/host/modules.h: the loaded executable and libraries. Call exclusively. */
#pragma once
#include "preload/common/module.h"

/* For a module that is not kept. It needs no lock. */
void bp_module_describe(const struct link_map *link_map, struct bp_loaded_module *module);

/* NULL if no module holds the address, or there is no memory. */
struct bp_loaded_module *bp_module_at(uintptr_t address);
struct bp_loaded_module *bp_module_of(const struct link_map *link_map);
struct bp_loaded_module *bp_modules(void);

bool bp_module_is_loaded(const struct bp_loaded_module *module);
void bp_module_forget(struct bp_loaded_module *module);
