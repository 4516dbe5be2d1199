/* analyzer/symbols/module_symbols.h: looks up all that a profile needs from one binary. */
#pragma once
#include "analyzer/symbols/module_work.h"
#include "analyzer/symbols/symbolize.h"

/* Changes nothing but the module's `symbols` if the binary is not found. */
void bp_read_module_symbols(struct bp_profile *profile, struct bp_module *module,
                            const struct bp_module_work *work,
                            const struct bp_symbol_options *options);
