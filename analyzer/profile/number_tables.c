#include "analyzer/profile/number_tables.h"

enum { MOST_DIGITS = 18 }; /* which cannot overflow */

static const char *after_space(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* This and the next return NULL if no such value starts at `at`. */
static const char *after_integer(const char *at, const char *end)
{
    const char *digits = at + (at < end && *at == '-');
    for (at = digits; at < end && *at >= '0' && *at <= '9';)
        at++;
    bool is_plain =
        at > digits && at - digits <= MOST_DIGITS && (*digits != '0' || at == digits + 1);
    return is_plain ? at : NULL;
}

static const char *after_list(const char *at, const char *end, bool of_rows)
{
    for (char before = '['; at && at < end && *at == before; before = ',') {
        at = after_space(at + 1, end);
        if (before == '[' && at < end && *at == ']')
            return at + 1;
        at = of_rows ? after_list(at, end, false) : after_integer(at, end);
        at = at ? after_space(at, end) : NULL;
        if (at && at < end && *at == ']')
            return at + 1;
    }
    return NULL;
}

GString *bp_without_tables(const char *text, const char *end, GPtrArray *starts)
{
    GString *rest = g_string_new(NULL);
    bool in_string = false;
    for (const char *at = text; at < end; at++) {
        const char *after = !in_string && *at == '[' ? after_list(at, end, true) : NULL;
        if (after) {
            g_ptr_array_add(starts, (char *)at + 1);
            g_string_append_len(rest, text, at + 1 - text);
            text = at = after - 1;
        } else if (*at == '"') {
            in_string = !in_string;
        } else if (*at == '\\' && at + 1 < end) {
            at++;
        }
    }
    return g_string_append_len(rest, text, end - text);
}

/* jansson keeps members in their order, so the nth empty list is the nth start. */
static void pair_lists(json_t *value, const GPtrArray *starts, GHashTable *tables)
{
    const char *name;
    size_t index;
    json_t *child;
    if (json_is_array(value) && !json_array_size(value))
        g_hash_table_insert(tables, value, starts->pdata[g_hash_table_size(tables)]);
    json_array_foreach(value, index, child) pair_lists(child, starts, tables);
    json_object_foreach(value, name, child) pair_lists(child, starts, tables);
}

GHashTable *bp_find_tables(json_t *document, const GPtrArray *starts)
{
    GHashTable *tables = g_hash_table_new(NULL, NULL);
    pair_lists(document, starts, tables);
    return tables;
}

/* A table has been checked, so these need no bounds. */
bool bp_table_next_row(const char **cursor, bool in_row)
{
    const char *at = *cursor;
    while (in_row && *at++ != ']')
        continue;
    while (*at != '[' && *at != ']')
        at++;
    *cursor = at + 1;
    return *at == '[';
}

bool bp_table_next_number(const char **cursor, int64_t *number)
{
    const char *at = *cursor;
    while (*at < '-') /* a comma or a space */
        at++;
    if (*at == ']')
        return false;
    bool negative = *at == '-';
    int64_t size = 0;
    for (at += negative; *at >= '0' && *at <= '9'; at++)
        size = size * 10 + (*at - '0');
    *number = negative ? -size : size;
    *cursor = at;
    return true;
}
