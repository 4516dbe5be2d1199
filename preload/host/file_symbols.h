/* preload/host/file_symbols.h: the symbols that a module's file has but does not export.
 * Needs no lock and no memory, and is no cancellation point. It may change errno. */
#pragma once
#include "preload/common/module.h"

/* Visits each symbol that the file defines. Returns false if the file is stripped, cannot be read,
 * or is no longer the one that was loaded. */
bool bp_each_file_symbol(const struct bp_loaded_module *module,
                         void (*visit)(const char *name, struct bp_range extent, void *),
                         void *argument);
