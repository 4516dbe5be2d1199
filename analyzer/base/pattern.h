/* analyzer/base/pattern.h: LeakSanitizer's patterns. One matches anywhere in a text; `*` stands for
 * any run of characters, a leading `^` for the start and a trailing `$` for the end. */
#pragma once
#include <stdbool.h>

/* No pattern matches a text that is NULL or empty. It never backtracks. */
bool bp_pattern_matches(const char *pattern, const char *text);
