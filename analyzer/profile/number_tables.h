/* analyzer/profile/number_tables.h: keeps a profile's bulk away from jansson.
 * Nearly all of a large profile is tables: lists of lists of plain integers. As a tree they would
 * take twenty times their size. So each is parsed as [], and its numbers are read from the text.
 * Anything else, such as a table with 1e6 in it, is left to jansson. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Gives the text with each table emptied, and adds to `starts` where each table and each [] began.
 */
GString *bp_without_tables(const char *text, const char *end, GPtrArray *starts);

/* Once that has been parsed: maps each emptied list to a cursor in its table. */
GHashTable *bp_find_tables(json_t *document, const GPtrArray *starts);

/* Each moves the cursor on, or gives false at the end of the table or of the row. `in_row` is
 * false for the first row. */
bool bp_table_next_row(const char **cursor, bool in_row);

static inline bool bp_table_next_number(const char **cursor, int64_t *number)
{
    const char *at = *cursor;
    while (*at < '-') /* a comma or a space */
        at++;
    if (*at == ']')
        return false;
    bool negative = *at == '-';
    at += negative;
    int64_t size = *at++ - '0';
    for (unsigned digit; (digit = (unsigned)(*at - '0')) <= 9; at++)
        size = size * 10 + digit;
    *number = negative ? -size : size;
    *cursor = at + (*at == ',');
    return true;
}
