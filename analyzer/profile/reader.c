#include "analyzer/profile/reader.h"

#include "analyzer/base/text.h"
#include "analyzer/profile/limits.h"

#include <inttypes.h>
#include <math.h>

static void append_path(GString *path, const struct bp_value *value)
{
    if (!value->parent)
        return;
    append_path(path, value->parent);
    if (value->name)
        g_string_append_printf(path, "%s%s", path->len ? "." : "", value->name);
    else
        g_string_append_printf(path, "[%zu]", value->index);
}

void bp_reject(struct bp_reader *reader, struct bp_value value, const char *complaint, ...)
{
    if (reader->failed)
        return;
    g_autoptr(GString) cause = g_string_new(NULL);
    append_path(cause, &value);
    g_string_append_c(cause, ' ');
    va_list arguments;
    va_start(arguments, complaint);
    g_string_append_vprintf(cause, complaint, arguments);
    va_end(arguments);
    bp_fail(reader->err, "damaged profile: %s", cause->str);
    reader->failed = true;
}

struct bp_value bp_required(struct bp_reader *reader, struct bp_value value)
{
    if (!value.json || json_is_null(value.json))
        bp_reject(reader, value, "is missing");
    return value;
}

size_t bp_read_length(struct bp_reader *reader, struct bp_value list)
{
    if (!json_is_array(bp_required(reader, list).json))
        bp_reject(reader, list, "is not a list");
    return reader->failed ? 0 : json_array_size(list.json);
}

void bp_read_each(struct bp_reader *reader, struct bp_value list, size_t columns,
                  bp_item_reader *read, void *context)
{
    size_t length = bp_read_length(reader, list);
    for (size_t i = 0; i < length && !reader->failed; i++) {
        struct bp_value item = bp_item(&list, i);
        if (columns == BP_OBJECTS && !json_is_object(item.json))
            bp_reject(reader, item, "is not an object");
        else if (columns != BP_OBJECTS && bp_read_length(reader, item) < columns)
            bp_reject(reader, item, "has fewer than %zu columns", columns);
        else
            read(reader, &item, context);
    }
}

/* Tools that hold every number as a double may write 1000000 as 1e6. */
static bool whole_number(const json_t *json, int64_t *number)
{
    if (json_is_integer(json)) {
        *number = json_integer_value(json);
        return true;
    }
    double real = json_real_value(json);
    if (!json_is_real(json) || real != trunc(real) || fabs(real) >= 0x1p63)
        return false;
    *number = (int64_t)real;
    return true;
}

int64_t bp_read_integer(struct bp_reader *reader, struct bp_value value, int64_t least,
                        int64_t most)
{
    int64_t number = 0;
    if (!value.json)
        return 0;
    if (!whole_number(value.json, &number))
        bp_reject(reader, value, "is not a whole number that fits in 64 bits");
    else if (number < least)
        bp_reject(reader, value, "is %" PRId64 ", but cannot be below %" PRId64, number, least);
    else if (number > most)
        bp_reject(reader, value, "is %" PRId64 ", but cannot be above %" PRId64, number, most);
    return reader->failed ? 0 : number;
}

int64_t bp_read_number(struct bp_reader *reader, struct bp_value value)
{
    return bp_read_integer(reader, value, 0, BP_MAX_SUM_OF_COUNTS);
}

int64_t bp_read_count(struct bp_reader *reader, struct bp_value value, int64_t size)
{
    int64_t count = bp_read_number(reader, value), weight;
    if (__builtin_mul_overflow(count, MAX(size, 1), &weight) ||
        weight > BP_MAX_SUM_OF_COUNTS - reader->profile->sum_of_counts) {
        bp_reject(reader, value, "is too large: counts and bytes add up to 2^61 or more");
        return 0;
    }
    reader->profile->sum_of_counts += weight;
    return count;
}

bool bp_read_flag(struct bp_reader *reader, struct bp_value value)
{
    if (value.json && !json_is_boolean(value.json))
        bp_reject(reader, value, "is not true or false");
    return json_is_true(value.json);
}

const char *bp_read_text(struct bp_reader *reader, struct bp_value value)
{
    if (!value.json || json_is_null(value.json))
        return NULL;
    if (!json_is_string(value.json))
        bp_reject(reader, value, "is not text");
    else if (json_string_length(value.json) > BP_MAX_TEXT_BYTES)
        bp_reject(reader, value, "is longer than the limit of %s",
                  bp_bytes(BP_MAX_TEXT_BYTES).text);
    if (reader->failed)
        return NULL;
    g_autofree char *printable =
        bp_printable(json_string_value(value.json), json_string_length(value.json));
    return bp_profile_text(reader->profile, printable);
}

int bp_read_word(struct bp_reader *reader, struct bp_value value, const char *const *words)
{
    const char *word = bp_read_text(reader, value);
    for (int i = 0; word && words[i]; i++) {
        if (strcmp(words[i], word) == 0)
            return i;
    }
    if (word)
        bp_reject(reader, value, "is the unknown word '%.40s'", word);
    return 0;
}

int32_t bp_read_reference(struct bp_reader *reader, struct bp_value value,
                          const struct bp_table *table)
{
    int64_t index = value.json ? bp_read_integer(reader, value, BP_NONE, INT64_MAX) : BP_NONE;
    if (index >= (int64_t)table->count)
        bp_reject(reader, value, "refers to %s %" PRId64 ", but only %zu come before it",
                  table->noun, index, table->count);
    return reader->failed || index == BP_NONE ? BP_NONE : table->indexes[index];
}

int32_t bp_read_index(struct bp_reader *reader, struct bp_value value, const struct bp_table *table)
{
    int32_t index = bp_read_reference(reader, value, table);
    if (index == BP_NONE)
        bp_reject(reader, value, "refers to no %s", table->noun);
    return index;
}
