#include "analyzer/profile/json_reader.h"

#include "analyzer/base/file.h"
#include "analyzer/base/json_size.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/json_arena.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/merge.h"
#include "analyzer/profile/number_tables.h"

#include <inttypes.h>
#include <math.h>

enum { MIB_SHIFT = 20 };

struct reading {
    struct bp_entry_source source;
    GHashTable *tables;
    union bp_entry blanks[BP_ENTRY_TYPE_COUNT]; /* as if every field were missing */
    const json_t *lists[BP_ENTRY_TYPE_COUNT];   /* or the one entry of that type */
    /* The current row is one of these. A table holds no other list, so one cursor will do. */
    const char *cursor;
    const json_t *row;
    size_t column;
    GPtrArray *texts; /* that had to be rewritten */
};

G_GNUC_PRINTF(3, 4)
__attribute__((cold)) static void reject(struct reading *reading, const struct bp_field *field,
                                         const char *complaint, ...)
{
    if (reading->source.fault)
        return;
    va_list arguments;
    va_start(arguments, complaint);
    reading->source.fault = g_strdup_vprintf(complaint, arguments);
    va_end(arguments);
    reading->source.faulty = field;
}

static bool has_word(const struct bp_field *field, int64_t number)
{
    int64_t count = 0;
    while (count <= number && field->words[count])
        count++;
    return number >= 0 && number < count;
}

static inline void store_number(struct reading *reading, const struct bp_field *field,
                                int64_t number, union bp_entry *entry)
{
    if (field->kind != BP_FIELD_REFERENCE && field->kind != BP_FIELD_CODE) {
        BP_FIELD_IN(entry, field, int64_t) = number;
        return;
    }
    bool fits = field->kind == BP_FIELD_CODE ? has_word(field, number)
                                             : number >= BP_NONE && number <= INT32_MAX;
    if (!fits)
        reject(reading, field, "is %" PRId64 ", which stands for nothing", number);
    BP_FIELD_IN(entry, field, int32_t) = (int32_t)number;
}

/* Tools that hold every number as a double may write 1000000 as 1e6. */
static int64_t read_number(struct reading *reading, const struct bp_field *field,
                           const json_t *json)
{
    double real = json_real_value(json);
    if (json_is_real(json) && real == trunc(real) && fabs(real) < 0x1p63)
        return (int64_t)real;
    if (!json_is_integer(json))
        reject(reading, field, "is not a whole number that fits in 64 bits");
    return json_integer_value(json);
}

static const char *keep(struct reading *reading, char *text)
{
    g_ptr_array_add(reading->texts, text);
    return text;
}

static const char *read_text(struct reading *reading, const struct bp_field *field,
                             const json_t *json)
{
    const char *text = json_string_value(json);
    if (!text) {
        reject(reading, field, "is not text");
        return "";
    }
    size_t size = json_string_length(json);
    return strlen(text) == size ? text : keep(reading, bp_printable(text, size));
}

static const char *read_bytes(struct reading *reading, const struct bp_field *field,
                              const char *digits)
{
    GString *bytes = g_string_new(NULL);
    for (; g_ascii_isxdigit(digits[0]) && g_ascii_isxdigit(digits[1]); digits += 2)
        g_string_append_c(
            bytes, (char)(g_ascii_xdigit_value(digits[0]) * 16 + g_ascii_xdigit_value(digits[1])));
    if (*digits)
        reject(reading, field, "is not hexadecimal");
    return keep(reading, g_string_free(bytes, FALSE));
}

static unsigned read_word(struct reading *reading, const struct bp_field *field, const json_t *json)
{
    const char *word = read_text(reading, field, json);
    for (unsigned i = 0; field->words[i]; i++) {
        if (strcmp(field->words[i], word) == 0)
            return i;
    }
    reject(reading, field, "%s the unknown word '%.40s'",
           field->kind == BP_FIELD_WORD ? "is" : "has", word);
    return 0;
}

static void read_missing(struct reading *reading, const struct bp_field *field)
{
    if (field->rules & BP_REQUIRED)
        reject(reading, field, "is missing");
    else if (bp_field_has_entries(field))
        reading->lists[field->target] = NULL;
}

static void read_field(struct reading *reading, const struct bp_field *field, const json_t *json,
                       union bp_entry *entry)
{
    if (!json || json_is_null(json))
        return read_missing(reading, field);
    if ((field->kind == BP_FIELD_LIST || field->kind == BP_FIELD_WORD_SET) && !json_is_array(json))
        return reject(reading, field, "is not a list");
    switch (field->kind) {
    case BP_FIELD_WORD:
        BP_FIELD_IN(entry, field, unsigned) = read_word(reading, field, json);
        break;
    case BP_FIELD_WORD_SET:
        for (size_t i = 0; i < json_array_size(json); i++)
            BP_FIELD_IN(entry, field, unsigned) |=
                1U << read_word(reading, field, json_array_get(json, i));
        break;
    case BP_FIELD_FLAG:
        if (!json_is_boolean(json))
            reject(reading, field, "is not true or false");
        BP_FIELD_IN(entry, field, bool) = json_is_true(json);
        break;
    case BP_FIELD_TEXT:
        BP_FIELD_IN(entry, field, const char *) = read_text(reading, field, json);
        break;
    case BP_FIELD_BYTES:
        if (*read_text(reading, field, json))
            BP_FIELD_IN(entry, field, const char *) =
                read_bytes(reading, field, json_string_value(json));
        break;
    case BP_FIELD_LIST:
    case BP_FIELD_CHILD:
        reading->lists[field->target] = json;
        if (field->rules & BP_SPARSE)
            BP_FIELD_IN(entry, field, bool) = true;
        break;
    default:
        store_number(reading, field, read_number(reading, field, json), entry);
    }
}

/* False at the end of the row. */
static inline bool read_column(struct reading *reading, const struct bp_field *field,
                               union bp_entry *entry)
{
    int64_t number;
    if (G_UNLIKELY(reading->row)) {
        const json_t *json = json_array_get(reading->row, reading->column++);
        if (!json)
            return false;
        number = read_number(reading, field, json);
    } else if (!bp_table_next_number(&reading->cursor, &number)) {
        return false;
    }
    store_number(reading, field, number, entry);
    return true;
}

static void read_row(struct reading *reading, const struct bp_entry_shape *shape,
                     union bp_entry *entry)
{
    const struct bp_field *field = shape->fields, *end = bp_first_list(shape);
    while (field < end && read_column(reading, field, entry))
        field++;
    if (field < end && field->rules & BP_REQUIRED) /* such columns come first */
        reject(reading, field, "is missing");
}

/* A row of a table has no `json`. */
static void read_entry(struct reading *reading, enum bp_entry_type type, const json_t *json,
                       union bp_entry *entry)
{
    const struct bp_entry_shape *shape = &bp_schema[type];
    *entry = reading->blanks[type];
    reading->row = json;
    reading->column = 0;
    if (shape->form == BP_FORM_OBJECT && !json_is_object(json))
        return reject(reading, NULL, "is not an object");
    if (shape->form == BP_FORM_VALUE && !json)
        return reject(reading, NULL, "is a list");
    if (shape->form == BP_FORM_ROW && json && !json_is_array(json))
        return reject(reading, NULL, "is not a list");
    if (shape->form == BP_FORM_ROW)
        return read_row(reading, shape, entry);
    for (const struct bp_field *field = shape->fields; field->name; field++)
        read_field(reading, field,
                   shape->form == BP_FORM_VALUE ? json : json_object_get(json, field->name), entry);
}

static void make_blanks(union bp_entry *blanks)
{
    memset(blanks, 0, BP_ENTRY_TYPE_COUNT * sizeof *blanks);
    for (size_t type = 0; type < BP_ENTRY_TYPE_COUNT; type++) {
        for (const struct bp_field *field = bp_schema[type].fields; field->name; field++) {
            if (field->kind == BP_FIELD_REFERENCE)
                BP_FIELD_IN(&blanks[type], field, int32_t) = BP_NONE;
        }
    }
}

static bool next_entry(struct bp_entry_source *source, G_GNUC_UNUSED const union bp_entry *owner,
                       const struct bp_field *list, size_t index, union bp_entry *entry)
{
    struct reading *reading = (struct reading *)source;
    const struct bp_entry_shape *shape = &bp_schema[list->target];
    const json_t *json = reading->lists[list->target];
    if (list->target == BP_ENTRY_STACK_FRAME)
        return read_column(reading, shape->fields, entry);
    if (list->kind == BP_FIELD_LIST) {
        if (!index)
            reading->cursor = g_hash_table_lookup(reading->tables, json);
        json = reading->cursor ? NULL : json_array_get(json, index);
        if (!json && !(reading->cursor && bp_table_next_row(&reading->cursor, index))) {
            reading->cursor = NULL;
            return false;
        }
    } else if (index) {
        return false;
    }
    read_entry(reading, list->target, json, entry);
    return true;
}

static bool check_format(const json_t *document, struct bp_error *err)
{
    const char *format = json_string_value(json_object_get(document, "format"));
    if (g_strcmp0(format, BP_REPORT_FORMAT_NAME) == 0) {
        bp_fail(err, "this is a report, not a profile");
        return bp_error_mend(err, "name the file that the report was made from");
    }
    if (g_strcmp0(format, BP_FORMAT_NAME) != 0)
        return bp_fail(err,
                       "not a blockprof profile: it has no \"format\": \"" BP_FORMAT_NAME "\"");
    double version = json_number_value(json_object_get(document, "version"));
    if (version > BP_FORMAT_VERSION) {
        bp_fail(err, "its format version is %g, and this blockprof reads up to version %d", version,
                BP_FORMAT_VERSION);
        return bp_error_mend(err, "upgrade blockprof");
    }
    return version == BP_FORMAT_VERSION || bp_fail(err, "damaged profile: it has no valid version");
}

static bool explain_bad_json(const json_error_t *fault, const char *text, struct bp_error *err)
{
    enum json_error_code code = json_error_code(fault);
    if (code == json_error_stack_overflow)
        return bp_fail(err, "it is nested deeper than the limit of %d levels",
                       JSON_PARSER_MAX_DEPTH);
    if (code == json_error_out_of_memory || !fault->text[0])
        return bp_fail(err, "reading it needs more memory than is free");
    if (*text != '{')
        return bp_fail(err,
                       "not a blockprof profile: it is neither a JSON object nor a state file");
    if (code == json_error_premature_end_of_input)
        return bp_fail(err, "the profile is truncated: its JSON ends early, at line %d",
                       fault->line);
    return bp_fail(err, "invalid JSON at line %d, column %d: %s", fault->line, fault->column,
                   fault->text);
}

/* Its values are left to the arena. */
static bool parse_and_merge(struct bp_profile *profile, const char *origin, const char *text,
                            const char *end, const char *first, struct bp_error *err)
{
    enum { FLAGS = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL };
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GString) rest = bp_without_tables(text, end, starts);
    json_error_t fault;
    json_t *document = json_loadb(rest->str, rest->len, FLAGS, &fault);
    if (!document) {
        /* Again, for the true line and column. */
        bp_json_arena_end();
        bp_json_arena_begin();
        json_decref(json_loadb(text, (size_t)(end - text), FLAGS, &fault));
        return explain_bad_json(&fault, first, err);
    }
    if (!check_format(document, err))
        return false;
    g_autoptr(GHashTable) tables = bp_find_tables(document, starts);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct reading reading = {.source.next = next_entry,
                              .tables = tables,
                              .lists[BP_ENTRY_DOCUMENT] = document,
                              .texts = texts};
    make_blanks(reading.blanks);
    bool merged = bp_profile_merge(profile, origin, &reading.source, err);
    g_free((char *)reading.source.fault);
    return merged;
}

bool bp_profile_merge_json(struct bp_profile *profile, const char *origin, const char *text,
                           size_t size, struct bp_error *err)
{
    const char *end = text + size;
    text += bp_byte_order_mark_size(text, size);
    const char *first = text;
    while (first < end && g_ascii_isspace(*first))
        first++;
    if (first == end)
        return bp_fail(err, "the file is empty");
    if (bp_json_tree_size(first, (size_t)(end - first)) >> MIB_SHIFT > BP_MAX_PARSE_MIB)
        return bp_fail(err, "it has too many values to read within the limit of %d MiB of memory",
                       BP_MAX_PARSE_MIB);
    bp_json_arena_begin();
    bool merged = parse_and_merge(profile, origin, text, end, first, err);
    bp_json_arena_end();
    return merged;
}
