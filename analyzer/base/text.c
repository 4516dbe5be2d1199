#include "analyzer/base/text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

G_GNUC_PRINTF(1, 2) static struct bp_phrase phrase(const char *format, ...)
{
    struct bp_phrase result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct bp_phrase bp_number(int64_t number)
{
    struct bp_phrase plain = phrase("%" PRId64, number), grouped = {0};
    char *next = grouped.text;
    for (const char *digit = plain.text; *digit; digit++) {
        *next++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *next++ = ',';
    }
    return grouped;
}

struct bp_phrase bp_bytes(int64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes > -1024 && bytes < 1024)
        return phrase("%" PRId64 " B", bytes);
    double scaled = (double)bytes / 1024;
    size_t unit = 0;
    for (; ABS(scaled) >= 1023.95 && unit + 1 < G_N_ELEMENTS(units); unit++)
        scaled /= 1024;
    return phrase("%.1f %s", scaled, units[unit]);
}

struct bp_phrase bp_duration(int64_t microseconds)
{
    if (microseconds < 10000)
        return phrase("%.1f ms", (double)microseconds / 1e3);
    if (microseconds < 1000000)
        return phrase("%" PRId64 " ms", microseconds / 1000);
    return phrase("%.1f s", (double)microseconds / 1e6);
}

struct bp_phrase bp_elapsed(double microseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double scaled = ABS(microseconds) * 1000;
    size_t unit = 0;
    for (; scaled >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        scaled /= 1000;
    int decimals = unit ? (scaled < 99.95) + (scaled < 9.995) : 0;
    return phrase("%s%.*f %s", microseconds < 0 ? "-" : "", decimals, scaled, units[unit]);
}

struct bp_phrase bp_counted(int64_t count, const char *noun)
{
    if (count == 1)
        return phrase("1 %s", noun);
    if (g_str_has_suffix(noun, "y"))
        return phrase("%s %.*sies", bp_number(count).text, (int)strlen(noun) - 1, noun);
    return phrase("%s %s%s", bp_number(count).text, noun, g_str_has_suffix(noun, "s") ? "es" : "s");
}

static bool is_printable(gunichar character)
{
    bool reorders = (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    bool barred_from_xml = character == 0xfffe || character == 0xffff;
    return g_unichar_validate(character) && !g_unichar_iscntrl(character) && !reorders &&
           !barred_from_xml;
}

char *bp_printable(const char *bytes, size_t size)
{
    GString *text = g_string_sized_new(size);
    for (const char *next = bytes, *end = bytes + size; next < end;) {
        if (g_ascii_isprint(*next)) {
            g_string_append_c(text, *next++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(next, end - next);
        if (is_printable(character)) {
            g_string_append_unichar(text, character);
            next = g_utf8_next_char(next);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*next++);
        }
    }
    return g_string_free(text, FALSE);
}

const char *bp_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
