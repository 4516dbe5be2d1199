/* analyzer/base/text.h: numbers and foreign bytes as people read them, whatever the locale. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Returned by value, to be used in place: printf("%s", bp_number(n).text). */
struct bp_phrase {
    char text[80];
};

struct bp_phrase bp_number(int64_t number);                   /* 1,234,567 */
struct bp_phrase bp_bytes(int64_t bytes);                     /* 40 B, 1.5 KiB, 38.1 MiB */
struct bp_phrase bp_duration(int64_t microseconds);           /* 12 ms, 3.4 s */
struct bp_phrase bp_elapsed(double microseconds);             /* 80 ns, 12.5 us, 3.40 s */
struct bp_phrase bp_counted(int64_t count, const char *noun); /* 1 copy, 2 copies, 3 processes */

/* A copy in which control characters, direction overrides and bytes that are not UTF-8 are
 * spelled \xNN. Free it with g_free(). */
char *bp_printable(const char *bytes, size_t size);

/* What follows the last slash. */
const char *bp_base_name(const char *path);
