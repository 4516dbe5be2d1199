#include "analyzer/base/pattern.h"

#include <string.h>

bool bp_pattern_matches(const char *pattern, const char *text)
{
    if (!*pattern || !text || !*text)
        return false;
    bool anchored = *pattern == '^';
    pattern += anchored;
    const char *pattern_end = strchr(pattern, '\0'), *text_end = strchr(text, '\0');
    bool to_the_end = pattern_end > pattern && pattern_end[-1] == '$';
    pattern_end -= to_the_end;
    for (;; anchored = false) {
        const char *star = memchr(pattern, '*', (size_t)(pattern_end - pattern));
        size_t length = (size_t)((star ? star : pattern_end) - pattern);
        size_t left = (size_t)(text_end - text);
        const char *from = !star && to_the_end && left >= length ? text_end - length : text;
        const char *found = memmem(from, (size_t)(text_end - from), pattern, length);
        if (!found || (anchored && found != text))
            return false;
        if (!star)
            return true;
        text = found + length;
        pattern = star + 1;
    }
}
