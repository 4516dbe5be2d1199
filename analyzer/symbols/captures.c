#include "analyzer/symbols/captures.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/types.h"

#include <inttypes.h>

enum { BLOCK_HEADER_BYTES = 32, CELL_ALIGNMENT = 8, LARGE_VALUE_BYTES = 64, MAX_DEPTH = 32 };

struct field {        /* a data member or a base class */
    const char *name; /* NULL for a base class or an unnamed member */
    Dwarf_Die type;
    int64_t offset, size;
};

struct fields {
    struct field *items;
    size_t count;
};

static struct fields read_fields(Dwarf_Die *type)
{
    struct fields fields = {0};
    int tag = dwarf_tag(type);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
        return fields;
    Dwarf_Die member;
    BP_FOR_EACH_CHILD(member, type)
    {
        struct field field = {.name = dwarf_diename(&member)};
        Dwarf_Word offset;
        if (dwarf_hasattr(&member, DW_AT_bit_size) ||
            !bp_die_number(&member, DW_AT_data_member_location, &offset) || offset > INT32_MAX ||
            !bp_die_follow(&member, DW_AT_type, &field.type))
            continue;
        field.offset = (int64_t)offset;
        field.size = bp_type_size(&field.type);
        *BP_APPEND(fields.items, fields.count) = field;
    }
    /* A class may be defined in another unit only; it then fills the room that it was given. */
    for (size_t i = 0; i < fields.count; i++) {
        int64_t end = i + 1 < fields.count ? fields.items[i + 1].offset : bp_type_size(type);
        if (!fields.items[i].size)
            fields.items[i].size = MAX(end - fields.items[i].offset, 0);
    }
    return fields;
}

static void add_name(GString *path, const char *name)
{
    if (name)
        g_string_append_printf(path, "%s%s", path->len ? "." : "", name);
}

bool bp_find_block_layout(Dwarf_Die *invoke, const struct bp_literal *literal, Dwarf_Die *layout)
{
    Dwarf_Die origin, parameter;
    Dwarf_Die *function = bp_die_follow(invoke, DW_AT_abstract_origin, &origin) ? &origin : invoke;
    BP_FOR_EACH_CHILD(parameter, function)
    {
        if (dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
            bp_die_follow(bp_die_follow(&parameter, DW_AT_type, layout), DW_AT_type, layout) &&
            dwarf_diename(layout) && g_str_has_prefix(dwarf_diename(layout), "__block_literal_"))
            return bp_type_size(layout) == literal->size;
    }
    return false;
}

/* Steps into the member that is over half of `value`, if there is one. */
static bool enter_largest_member(struct field *value)
{
    Dwarf_Die type;
    if (!bp_type_peel(&value->type, &type))
        return false;
    struct fields fields = read_fields(&type);
    size_t found = 0;
    while (found < fields.count &&
           (2 * fields.items[found].size <= value->size || fields.items[found].size > value->size))
        found++;
    if (found < fields.count)
        *value = fields.items[found];
    g_free(fields.items);
    return found < fields.count;
}

static void describe_bulk(struct bp_profile *profile, struct field value,
                          struct bp_capture *capture)
{
    g_autoptr(GString) path = g_string_new(capture->name);
    for (int depth = 0; depth < MAX_DEPTH && enter_largest_member(&value); depth++) {
        add_name(path, value.name);
        if (!value.name || value.size < LARGE_VALUE_BYTES)
            continue;
        g_autofree char *type = bp_type_name(&value.type);
        capture->bulk_name = bp_profile_text(profile, path->str);
        capture->bulk_type = bp_profile_text(profile, type);
        capture->bulk_size = value.size;
    }
}

/* The description leaves out the padding at a cell's end. */
static int64_t cell_size(Dwarf_Die *pointer)
{
    Dwarf_Die cell;
    int64_t size = bp_type_size(bp_die_follow(pointer, DW_AT_type, &cell));
    return (size + CELL_ALIGNMENT - 1) / CELL_ALIGNMENT * CELL_ALIGNMENT;
}

void bp_describe_captures(struct bp_profile *profile, Dwarf_Die *layout, struct bp_literal *literal)
{
    g_autofree char *declared_type = bp_block_type_name(layout);
    literal->declared_type = bp_profile_text(profile, declared_type);
    literal->described = true;
    struct fields fields = read_fields(layout);
    for (size_t i = 0; i < fields.count; i++) {
        struct field *field = &fields.items[i];
        if (field->offset < BLOCK_HEADER_BYTES || field->offset + field->size > literal->size)
            continue;
        Dwarf_Die shown = field->type;
        struct bp_capture *capture = BP_APPEND(literal->captures, literal->capture_count);
        capture->kind = bp_type_kind(&field->type, &shown);
        g_autofree char *type = bp_type_name(&shown);
        capture->name = bp_profile_text(profile, field->name ? field->name : "(unnamed)");
        capture->type = bp_profile_text(profile, type);
        capture->offset = field->offset;
        capture->size = field->size;
        if (capture->kind == BP_CAPTURE_CELL)
            capture->cell_size = cell_size(&field->type);
        describe_bulk(profile, *field, capture);
    }
    g_free(fields.items);
}

static enum bp_word_kind classify(Dwarf_Die *declared, int64_t offset, GString *path, int depth);

static enum bp_word_kind classify_element(Dwarf_Die *array, int64_t offset, GString *path,
                                          int depth)
{
    Dwarf_Die element;
    int64_t size = bp_type_size(bp_die_follow(array, DW_AT_type, &element));
    if (!size)
        return BP_WORD_UNKNOWN;
    g_string_append_printf(path, "[%" PRId64 "]", offset / size);
    return classify(&element, offset % size, path, depth);
}

/* An empty base class may share its offset with the member that matters, so all are tried. */
static enum bp_word_kind classify_member(Dwarf_Die *type, int64_t offset, GString *path, int depth)
{
    struct fields fields = read_fields(type);
    enum bp_word_kind kind = BP_WORD_OTHER;
    size_t path_length = path->len;
    for (size_t i = 0; i < fields.count && kind == BP_WORD_OTHER; i++) {
        struct field *field = &fields.items[i];
        if (offset < field->offset || offset >= field->offset + field->size)
            continue;
        add_name(g_string_truncate(path, path_length), field->name);
        kind = classify(&field->type, offset - field->offset, path, depth);
    }
    g_free(fields.items);
    return kind;
}

static enum bp_word_kind classify(Dwarf_Die *declared, int64_t offset, GString *path, int depth)
{
    Dwarf_Die type;
    if (depth > MAX_DEPTH || !bp_type_peel(declared, &type) ||
        dwarf_hasattr(&type, DW_AT_declaration))
        return BP_WORD_UNKNOWN;
    if (bp_type_kind(&type, NULL) == BP_CAPTURE_POINTER)
        return offset == 0 ? BP_WORD_POINTER : BP_WORD_OTHER;
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return classify_element(&type, offset, path, depth + 1);
    return classify_member(&type, offset, path, depth + 1);
}

void bp_describe_word(struct bp_profile *profile, Dwarf_Die *layout, struct bp_misuse *misuse)
{
    g_autoptr(GString) path = g_string_new(NULL);
    misuse->word = misuse->offset < BLOCK_HEADER_BYTES ? BP_WORD_OTHER
                                                       : classify(layout, misuse->offset, path, 0);
    if (misuse->word == BP_WORD_POINTER)
        misuse->pointer = bp_profile_text(profile, path->str);
}
