/* analyzer/html/columns.h: large tables of numbers, packed for the page; graph.js unpacks them.
 * A column is text. Each number, plus one, is written five bits to a character of base 64, lowest
 * first, and a sixth bit says that more follow. Zeros at the end are left out. */
#pragma once
#include <glib.h>
#include <jansson.h>
#include <stdint.h>

struct bp_columns {
    const char *const *names; /* ends with NULL */
    GPtrArray *texts;
    size_t rows;
};

struct bp_columns bp_columns_new(const char *const *names);

/* One value, -1 or more, for each name. */
void bp_columns_add_row(struct bp_columns *columns, const int64_t *values);

/* Frees the table and returns {"rows": N, "columns": {NAME: TEXT}}. */
json_t *bp_columns_finish(struct bp_columns *columns);
