/* analyzer/base/pattern.h: LeakSanitizer's patterns. One matches anywhere in a text; `*` stands for
 * any run of characters, a leading `^` for the start and a trailing `$` for the end. */
#pragma once
#include <stdbool.h>

/* False if the text is NULL, or either is empty, as an unset shell variable leaves it.
 * It never backtracks. */
bool bp_pattern_matches(const char *pattern, const char *text);
