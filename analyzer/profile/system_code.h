/* analyzer/profile/system_code.h: tells the user's code from the code beneath it.
 * It goes by names, not by folders: an installed program lives in /usr too. */
#pragma once
#include <stdbool.h>

bool bp_is_system_module(const char *path);

/* For system code that is inlined or linked into the user's module. Either may be NULL. */
bool bp_is_system_function(const char *function, const char *source_path);

/* Any argument of these may be NULL. */
bool bp_is_swift_symbol(const char *symbol);
bool bp_is_swift_thunk(const char *symbol);
bool bp_is_swifts_own(const char *symbol, const char *source_path,
                      int line); /* its compiler's or libraries' */
bool bp_is_generated_file(const char *source_path);
