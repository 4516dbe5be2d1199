/* analyzer/symbols/objc_names.h: Objective-C methods, as their authors write them. */
#pragma once

/* "-[Download start:]" for "_i_Download__start_"; NULL for any other kind of symbol. Free it with
 * g_free(). */
char *bp_objc_demangle(const char *symbol);
