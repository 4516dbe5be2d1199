/* preload/guards/tableless.h: tells whether code that has no unwind table builds a literal.
 * Not all that refers to a class there does. The C start-up files compare the end of the data with
 * itself, and a copy of a class may begin just there. Some linkers put symbols and constants in the
 * code's segment. Call exclusively. */
#pragma once
#include "preload/common/module.h"

/* `place` may be an operand that refers to a literal's class, and is in no known function. */
bool bp_tableless_code_builds_literal(const struct bp_loaded_module *module, uintptr_t place);
