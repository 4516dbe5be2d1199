/* tests/differential/statements.h: the grammar of the part that is built with -fblocks.
 * Whatever it writes is correct, ends, and prints the same on every run. */
#pragma once
#include "tests/differential/scope.h"

/* Blocks are kept in `slots`, an array with an element for each signature. */
void write_statements(struct scope *scope, int count);
