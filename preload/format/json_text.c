#include "preload/format/json_memory.h"
#include "preload/format/state_reader.h"
#include <stdio.h>
#include <string.h>

enum { LONGEST_CHARACTER = 4, ESCAPE_SIZE = 4 };

/* Lets jansson judge, so that it and we agree on what UTF-8 is. Returns 0 for a stray byte. */
static size_t character_size(const char *bytes, size_t left)
{
    if ((unsigned char)bytes[0] < 0x80)
        return 1;
    for (size_t size = 2; size <= LONGEST_CHARACTER && size <= left; size++) {
        json_t *accepted = json_stringn(bytes, size);
        if (accepted) {
            json_decref(accepted);
            return size;
        }
    }
    return 0;
}

json_t *bp_json_text(const char *bytes, size_t size)
{
    json_t *text = json_stringn(bytes, size);
    if (text)
        return text;
    char *spelled = bp_json_allocate_zeroed(size * ESCAPE_SIZE + 1), *end = spelled;
    if (!spelled)
        return NULL;
    for (size_t at = 0; at < size;) {
        size_t length = character_size(bytes + at, size - at);
        if (length)
            end = mempcpy(end, bytes + at, length);
        else
            end += snprintf(end, ESCAPE_SIZE + 1, "\\x%02x", (unsigned char)bytes[at]);
        at += length ? length : 1;
    }
    text = json_stringn(spelled, (size_t)(end - spelled));
    bp_json_release(spelled);
    return text;
}
