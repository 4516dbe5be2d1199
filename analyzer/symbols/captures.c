#include "analyzer/symbols/captures.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/members.h"

enum { CELL_ALIGNMENT = 8, LARGE_VALUE_BYTES = 64, MAX_DEPTH = 32 };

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
static bool enter_largest_member(struct bp_member_field *value)
{
    Dwarf_Die type;
    if (!bp_type_peel(&value->type, &type))
        return false;
    struct bp_member_fields fields = bp_read_fields(&type);
    size_t found = 0;
    while (found < fields.count &&
           (2 * fields.items[found].size <= value->size || fields.items[found].size > value->size))
        found++;
    if (found < fields.count)
        *value = fields.items[found];
    g_free(fields.items);
    return found < fields.count;
}

static void describe_bulk(struct bp_profile *profile, struct bp_member_field value,
                          struct bp_capture *capture)
{
    g_autoptr(GString) path = g_string_new(capture->name);
    for (int depth = 0; depth < MAX_DEPTH && enter_largest_member(&value); depth++) {
        bp_add_member_name(path, value.name);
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
    struct bp_member_fields fields = bp_read_fields(layout);
    for (size_t i = 0; i < fields.count; i++) {
        struct bp_member_field *field = &fields.items[i];
        if (field->offset < BP_BLOCK_HEADER_BYTES || field->offset + field->size > literal->size)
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

void bp_describe_word(struct bp_profile *profile, Dwarf_Die *layout, struct bp_misuse *misuse)
{
    g_autoptr(GString) path = g_string_new(NULL);
    misuse->word = misuse->offset < BP_BLOCK_HEADER_BYTES
                       ? BP_WORD_OTHER
                       : bp_find_word(layout, misuse->offset, path, &(Dwarf_Die){0});
    if (misuse->word == BP_WORD_POINTER)
        misuse->pointer = bp_profile_text(profile, path->str);
}
