/* preload/escapes/crash.h: explains a fatal signal as a stack escape, if it is one. The header of a
 * dead block is often overwritten, so the call never reaches a guard. Call exclusively. */
#pragma once
#include <ucontext.h>

void bp_explain_crash(const ucontext_t *context);
