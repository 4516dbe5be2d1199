/* analyzer/symbols/demangle.h: from the linker's name for a function to the programmer's. */
#pragma once

/* Handles C++, Rust and block functions; any other name is returned as it is.
 * Free the result with g_free(). */
char *bp_demangle(const char *symbol);
