/* analyzer/profile/system_code.h: tells the user's code from the code beneath it.
 * It goes by names, not by folders: an installed program lives in /usr too. */
#pragma once
#include <stdbool.h>

bool bp_is_system_module(const char *file_name);

/* For system code that is inlined or linked into the user's module. Either may be NULL. */
bool bp_is_system_function(const char *function, const char *source_path);
