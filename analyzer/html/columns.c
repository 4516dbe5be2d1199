#include "analyzer/html/columns.h"

enum { DIGIT_BITS = 5, MORE = 1 << DIGIT_BITS };
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

struct bp_columns bp_columns_new(const char *const *names)
{
    struct bp_columns columns = {.names = names, .texts = g_ptr_array_new()};
    while (*names++)
        g_ptr_array_add(columns.texts, g_string_new(NULL));
    return columns;
}

void bp_columns_add_row(struct bp_columns *columns, const int64_t *values)
{
    for (guint i = 0; i < columns->texts->len; i++) {
        GString *text = columns->texts->pdata[i];
        uint64_t rest = (uint64_t)values[i] + 1;
        for (; rest >= MORE; rest >>= DIGIT_BITS)
            g_string_append_c(text, digits[MORE | rest % MORE]);
        g_string_append_c(text, digits[rest]);
    }
    columns->rows++;
}

/* The digit of a zero may also be the last of a longer number, so one of a run always stays. */
static size_t length_without_zeros(const GString *text)
{
    size_t length = text->len;
    while (length > 1 && text->str[length - 1] == digits[1] && text->str[length - 2] == digits[1])
        length--;
    return length;
}

json_t *bp_columns_finish(struct bp_columns *columns)
{
    json_t *texts = json_object();
    for (guint i = 0; i < columns->texts->len; i++) {
        GString *text = columns->texts->pdata[i];
        json_object_set_new(texts, columns->names[i],
                            json_stringn_nocheck(text->str, length_without_zeros(text)));
        g_string_free(text, TRUE);
    }
    g_ptr_array_unref(columns->texts);
    return json_pack("{sI so}", "rows", (json_int_t)columns->rows, "columns", texts);
}
