/* analyzer/base/json_size.h: roughly how much memory jansson would need for a text.
 * Learning that by parsing could take seconds and gigabytes. */
#pragma once
#include <stddef.h>
#include <stdint.h>

static inline size_t bp_json_tree_size(const char *text, size_t size)
{
    static const uint8_t bytes_for[256] = {[','] = 32, ['['] = 104, ['{'] = 200};
    size_t total = 0;
    for (size_t i = 0; i < size; i++)
        total += bytes_for[(uint8_t)text[i]];
    return total;
}
