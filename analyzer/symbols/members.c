#include "analyzer/symbols/members.h"

#include "analyzer/base/array.h"

#include <inttypes.h>

enum { MAX_DEPTH = 32 };

struct bp_member_fields bp_read_fields(Dwarf_Die *type)
{
    struct bp_member_fields fields = {0};
    int tag = dwarf_tag(type);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_class_type)
        return fields;
    Dwarf_Die member;
    BP_FOR_EACH_CHILD(member, type)
    {
        struct bp_member_field field = {.name = dwarf_diename(&member)};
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

void bp_add_member_name(GString *path, const char *name)
{
    if (name)
        g_string_append_printf(path, "%s%s", path->len ? "." : "", name);
}

static enum bp_word_kind classify(Dwarf_Die *declared, int64_t offset, GString *path,
                                  Dwarf_Die *leaf, int depth);

static enum bp_word_kind classify_element(Dwarf_Die *array, int64_t offset, GString *path,
                                          Dwarf_Die *leaf, int depth)
{
    Dwarf_Die element;
    int64_t size = bp_type_size(bp_die_follow(array, DW_AT_type, &element));
    if (!size)
        return BP_WORD_UNKNOWN;
    g_string_append_printf(path, "[%" PRId64 "]", offset / size);
    return classify(&element, offset % size, path, leaf, depth);
}

/* An empty base class may share its offset with the member that matters, so all are tried. */
static enum bp_word_kind classify_member(Dwarf_Die *type, int64_t offset, GString *path,
                                         Dwarf_Die *leaf, int depth)
{
    struct bp_member_fields fields = bp_read_fields(type);
    enum bp_word_kind kind = BP_WORD_OTHER;
    size_t path_length = path->len;
    for (size_t i = 0; i < fields.count && kind == BP_WORD_OTHER; i++) {
        struct bp_member_field *field = &fields.items[i];
        if (offset < field->offset || offset >= field->offset + field->size)
            continue;
        bp_add_member_name(g_string_truncate(path, path_length), field->name);
        kind = classify(&field->type, offset - field->offset, path, leaf, depth);
    }
    g_free(fields.items);
    return kind;
}

static enum bp_word_kind classify(Dwarf_Die *declared, int64_t offset, GString *path,
                                  Dwarf_Die *leaf, int depth)
{
    Dwarf_Die type;
    if (depth > MAX_DEPTH || !bp_type_peel(declared, &type) ||
        dwarf_hasattr(&type, DW_AT_declaration))
        return BP_WORD_UNKNOWN;
    *leaf = type;
    if (bp_type_kind(&type, NULL) == BP_CAPTURE_POINTER)
        return offset == 0 ? BP_WORD_POINTER : BP_WORD_OTHER;
    if (dwarf_tag(&type) == DW_TAG_array_type)
        return classify_element(&type, offset, path, leaf, depth + 1);
    return classify_member(&type, offset, path, leaf, depth + 1);
}

enum bp_word_kind bp_find_word(Dwarf_Die *type, int64_t offset, GString *path, Dwarf_Die *leaf)
{
    return classify(type, offset, path, leaf, 0);
}
