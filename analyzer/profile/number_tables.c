#include "analyzer/profile/number_tables.h"

#include <string.h>

enum { MOST_DIGITS = 18 }; /* which cannot overflow */

/* These read no further than `last`, the text's last ']', which ends any run of spaces or digits.
 */
static const char *after_space(const char *at)
{
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* This and the next two return NULL if no such value starts at `at`. */
static const char *after_integer(const char *at, G_GNUC_UNUSED const char *last)
{
    const char *digits = at + (*at == '-');
    for (at = digits; (unsigned)(*at - '0') <= 9;)
        at++;
    size_t count = (size_t)(at - digits);
    return count == 1 || (count && count <= MOST_DIGITS && *digits != '0') ? at : NULL;
}

static inline const char *after_list(const char *at, const char *last,
                                     const char *(*after_item)(const char *, const char *))
{
    if (*at != '[')
        return NULL;
    at = after_space(at + 1);
    if (*at == ']')
        return at + 1;
    while ((at = after_item(at, last)) && at <= last) {
        if (*at != ',' && *(at = after_space(at)) != ',')
            return *at == ']' ? at + 1 : NULL;
        at = after_space(at + 1);
    }
    return NULL;
}

static const char *after_row(const char *at, const char *last)
{
    return after_list(at, last, after_integer);
}

GString *bp_without_tables(const char *text, const char *end, GPtrArray *starts)
{
    GString *rest = g_string_new(NULL);
    const char *last = memrchr(text, ']', (size_t)(end - text));
    bool in_string = false;
    for (const char *at = text; last && at < last; at++) {
        const char *after = !in_string && *at == '[' ? after_list(at, last, after_row) : NULL;
        if (after) {
            g_ptr_array_add(starts, (char *)at + 1);
            g_string_append_len(rest, text, at + 1 - text);
            text = at = after - 1;
        } else if (*at == '"') {
            in_string = !in_string;
        } else if (*at == '\\') {
            at++;
        }
    }
    return g_string_append_len(rest, text, end - text);
}

/* jansson keeps members in their order, so the nth empty list is the nth start. */
static void pair_lists(json_t *value, char ***next_start, GHashTable *tables)
{
    const char *name;
    size_t index;
    json_t *child;
    char *start = json_is_array(value) && !json_array_size(value) ? *(*next_start)++ : NULL;
    if (start && *start != ']')
        g_hash_table_insert(tables, value, start);
    json_array_foreach(value, index, child) pair_lists(child, next_start, tables);
    json_object_foreach(value, name, child) pair_lists(child, next_start, tables);
}

GHashTable *bp_find_tables(json_t *document, const GPtrArray *starts)
{
    GHashTable *tables = g_hash_table_new(NULL, NULL);
    pair_lists(document, &(char **){(char **)starts->pdata}, tables);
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
