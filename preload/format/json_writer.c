#include "preload/format/json_writer.h"

enum { LONGEST_NUMBER = 20 };

static void flush(struct bp_json_writer *writer)
{
    writer->failed = writer->failed || !writer->write(writer->file, writer->buffer, writer->used);
    writer->used = 0;
}

static inline void put(struct bp_json_writer *writer, char byte)
{
    if (writer->used == sizeof writer->buffer)
        flush(writer);
    writer->buffer[writer->used++] = byte;
}

static void put_plain(struct bp_json_writer *writer, const char *text)
{
    while (*text)
        put(writer, *text++);
}

static inline void put_number(struct bp_json_writer *writer, int64_t number)
{
    if (writer->used > sizeof writer->buffer - LONGEST_NUMBER)
        flush(writer);
    char *digits = writer->buffer + writer->used;
    *digits = '-';
    digits += number < 0;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    char *last = digits;
    for (uint64_t power = 10; power <= rest; power *= 10)
        last++;
    writer->used = (size_t)(last + 1 - writer->buffer);
    for (; last > digits; rest /= 10)
        *last-- = (char)('0' + rest % 10);
    *digits = (char)('0' + rest);
}

static void put_hexadecimal(struct bp_json_writer *writer, const char *prefix, uint8_t byte)
{
    put_plain(writer, prefix);
    put(writer, BP_HEX_DIGITS[byte >> 4]);
    put(writer, BP_HEX_DIGITS[byte & 15]);
}

/* 0 for a byte that starts no character of UTF-8, as RFC 3629 defines it. */
static size_t character_size(const uint8_t *bytes)
{
    uint8_t lead = bytes[0];
    size_t size = lead < 0x80                  ? 1
                  : lead < 0xc2 || lead > 0xf4 ? 0
                                               : 2 + (lead >= 0xe0) + (lead >= 0xf0);
    uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80; /* not overlong */
    uint8_t most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;  /* in Unicode's range */
    for (size_t i = 1; i < size; i++, least = 0x80, most = 0xbf) {
        if (bytes[i] < least || bytes[i] > most)
            return 0;
    }
    return size;
}

static bool is_utf8(const uint8_t *text)
{
    while (*text && character_size(text))
        text += character_size(text);
    return !*text;
}

static void put_text(struct bp_json_writer *writer, const char *text)
{
    put(writer, '"');
    for (const uint8_t *next = (const uint8_t *)text; *next;) {
        size_t size = character_size(next);
        if (!size || *next < ' ') {
            put_hexadecimal(writer, size ? "\\u00" : "\\\\x", *next++);
            continue;
        }
        if (*next == '"' || *next == '\\')
            put(writer, '\\');
        while (size--)
            put(writer, (char)*next++);
    }
    put(writer, '"');
}

static void put_bytes(struct bp_json_writer *writer, const char *bytes)
{
    put(writer, '"');
    while (*bytes)
        put_hexadecimal(writer, "", (uint8_t)*bytes++);
    put(writer, '"');
}

static void put_words(struct bp_json_writer *writer, const char *const *words, unsigned bits)
{
    put(writer, '[');
    for (size_t i = 0, written = 0; words[i]; i++) {
        if (bits >> i & 1) {
            put_plain(writer, written++ ? "," : "");
            put_text(writer, words[i]);
        }
    }
    put(writer, ']');
}

/* Of a field that is saved as a number. */
static inline int64_t number_in(const union bp_entry *entry, const struct bp_field *field)
{
    return field->kind == BP_FIELD_REFERENCE || field->kind == BP_FIELD_CODE
               ? BP_FIELD_IN(entry, field, const int32_t)
               : BP_FIELD_IN(entry, field, const int64_t);
}

static inline bool is_default_number(const union bp_entry *entry, const struct bp_field *field)
{
    return number_in(entry, field) == (field->kind == BP_FIELD_REFERENCE ? BP_NONE : 0);
}

/* Whether a reader that missed the field would assume what it holds. */
static bool is_default(const union bp_entry *entry, const struct bp_field *field)
{
    switch (field->kind) {
    case BP_FIELD_WORD:
    case BP_FIELD_WORD_SET:
        return !BP_FIELD_IN(entry, field, const unsigned);
    case BP_FIELD_FLAG:
        return !BP_FIELD_IN(entry, field, const bool);
    case BP_FIELD_TEXT:
        return !BP_FIELD_IN(entry, field, const char *const);
    case BP_FIELD_BYTES:
        return is_utf8(BP_FIELD_IN(entry, field, const uint8_t *const));
    case BP_FIELD_LIST:
    case BP_FIELD_CHILD:
        return !bp_field_is_open(entry, field);
    default:
        return is_default_number(entry, field);
    }
}

static void put_value(struct bp_json_writer *writer, const union bp_entry *entry,
                      const struct bp_field *field)
{
    switch (field->kind) {
    case BP_FIELD_WORD:
        return put_text(writer, field->words[BP_FIELD_IN(entry, field, const unsigned)]);
    case BP_FIELD_WORD_SET:
        return put_words(writer, field->words, BP_FIELD_IN(entry, field, const unsigned));
    case BP_FIELD_FLAG:
        return put_plain(writer, BP_FIELD_IN(entry, field, const bool) ? "true" : "false");
    case BP_FIELD_TEXT:
        return put_text(writer, BP_FIELD_IN(entry, field, const char *const));
    case BP_FIELD_BYTES:
        return put_bytes(writer, BP_FIELD_IN(entry, field, const char *const));
    default:
        return put_number(writer, number_in(entry, field));
    }
}

static void put_entries(struct bp_json_writer *writer, struct bp_entry_source *source,
                        const union bp_entry *owner, const struct bp_field *list,
                        bool continues_row);

static void put_object(struct bp_json_writer *writer, struct bp_entry_source *source,
                       const union bp_entry *entry, const struct bp_field *fields)
{
    char before = '{';
    for (const struct bp_field *field = fields; field->name; field++) {
        bool is_text = field->kind == BP_FIELD_TEXT || field->kind == BP_FIELD_BYTES;
        if ((is_text || field->rules & BP_SPARSE) && is_default(entry, field))
            continue;
        put(writer, before);
        before = ',';
        put_text(writer, field->name);
        put_plain(writer, field->kind == BP_FIELD_LIST ? ":[" : ":");
        if (bp_field_has_entries(field))
            put_entries(writer, source, entry, field, false);
        else
            put_value(writer, entry, field);
        put_plain(writer, field->kind == BP_FIELD_LIST ? "]" : "");
    }
    put(writer, '}');
}

/* Its columns are numbers. Those that say nothing are left off its end. */
static void put_row(struct bp_json_writer *writer, struct bp_entry_source *source,
                    const union bp_entry *entry, const struct bp_entry_shape *shape)
{
    const struct bp_field *list = bp_first_list(shape), *end = list;
    while (!(end[-1].rules & BP_REQUIRED) && is_default_number(entry, end - 1))
        end--;
    for (const struct bp_field *field = shape->fields; field < end; field++) {
        put(writer, field == shape->fields ? '[' : ',');
        put_number(writer, number_in(entry, field));
    }
    if (list->name)
        put_entries(writer, source, entry, list, true);
    put(writer, ']');
}

static void put_entries(struct bp_json_writer *writer, struct bp_entry_source *source,
                        const union bp_entry *owner, const struct bp_field *list,
                        bool continues_row)
{
    const struct bp_entry_shape *shape = &bp_schema[list->target];
    union bp_entry entry;
    for (size_t i = 0;
         !writer->failed && source->next(source, owner, list, i, &entry) && !source->fault; i++) {
        if (i || continues_row)
            put(writer, ',');
        if (shape->form == BP_FORM_OBJECT)
            put_object(writer, source, &entry, shape->fields);
        else if (shape->form == BP_FORM_ROW)
            put_row(writer, source, &entry, shape);
        else
            put_value(writer, &entry, shape->fields);
    }
}

bool bp_write_json_profile(struct bp_json_writer *writer, struct bp_entry_source *source)
{
    put_entries(writer, source, NULL, &bp_document_field, false);
    put(writer, '\n');
    flush(writer);
    return !writer->failed && !source->fault;
}
