#include "analyzer/symbols/types.h"

#include "analyzer/symbols/declarator.h"

#include <inttypes.h>

enum { MAX_DEPTH = 24 };

static void declare(Dwarf_Die *type, GString *declarator, int depth);

Dwarf_Die *bp_type_peel(Dwarf_Die *type, Dwarf_Die *result)
{
    return type && dwarf_peel_type(type, result) == 0 ? result : NULL;
}

static bool is_pointer(Dwarf_Die *type)
{
    int tag = type ? dwarf_tag(type) : 0;
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

int64_t bp_type_size(Dwarf_Die *type)
{
    Dwarf_Word size;
    return type && dwarf_aggregate_size(type, &size) == 0 && size <= INT32_MAX ? (int64_t)size : 0;
}

static Dwarf_Die *find_member(Dwarf_Die *type, const char *name, Dwarf_Die *member)
{
    if (!type || dwarf_tag(type) != DW_TAG_structure_type)
        return NULL;
    Dwarf_Die child;
    BP_FOR_EACH_CHILD(child, type)
    {
        if (g_strcmp0(dwarf_diename(&child), name) == 0)
            return memcpy(member, &child, sizeof child);
    }
    return NULL;
}

static Dwarf_Die *block_function(Dwarf_Die *layout, Dwarf_Die *result)
{
    Dwarf_Die *pointer =
        bp_die_follow(find_member(layout, "__FuncPtr", result), DW_AT_type, result);
    return bp_die_follow(pointer, DW_AT_type, result);
}

enum bp_capture_kind bp_type_kind(Dwarf_Die *type, Dwarf_Die *variable)
{
    Dwarf_Die pointer, storage, member;
    if (!is_pointer(bp_type_peel(type, &pointer)))
        return BP_CAPTURE_VALUE;
    Dwarf_Die *target = bp_type_peel(bp_die_follow(&pointer, DW_AT_type, &storage), &storage);
    if (target && dwarf_tag(target) == DW_TAG_subroutine_type)
        return BP_CAPTURE_VALUE;
    if (block_function(target, &member))
        return BP_CAPTURE_BLOCK;
    if (!find_member(target, "__forwarding", &member))
        return BP_CAPTURE_POINTER;
    while (variable && dwarf_siblingof(&member, &member) == 0)
        bp_die_follow(&member, DW_AT_type, variable); /* the variable is the last member */
    return BP_CAPTURE_CELL;
}

static void declare_named(Dwarf_Die *type, GString *declarator)
{
    const char *name = dwarf_diename(type);
    int tag = dwarf_tag(type);
    const char *keyword = tag == DW_TAG_structure_type     ? "struct"
                          : tag == DW_TAG_union_type       ? "union"
                          : tag == DW_TAG_enumeration_type ? "enum"
                                                           : NULL;
    /* Only C++ says how a struct is passed, and its programmers leave the keyword out. */
    bool is_cxx = dwarf_hasattr(type, DW_AT_calling_convention) || (name && strchr(name, '<'));
    bp_declare_word(declarator, name ? name : "{...}");
    if (keyword && (!name || !is_cxx))
        bp_declare_word(declarator, keyword);
}

static void add_bounds(Dwarf_Die *array, GString *declarator)
{
    Dwarf_Die range;
    BP_FOR_EACH_CHILD(range, array)
    {
        Dwarf_Word count = 0;
        if (!bp_die_number(&range, DW_AT_count, &count) &&
            bp_die_number(&range, DW_AT_upper_bound, &count))
            count++;
        g_autofree char *bound = g_strdup_printf("[%.0" PRIu64 "]", count);
        bp_declare_suffix(declarator, bound);
    }
}

static void add_parameters(Dwarf_Die *function, GString *declarator, int depth)
{
    g_autoptr(GString) list = g_string_new(NULL);
    Dwarf_Die parameter, type;
    BP_FOR_EACH_CHILD(parameter, function)
    {
        g_autoptr(GString) name = g_string_new(NULL);
        if (dwarf_tag(&parameter) == DW_TAG_formal_parameter)
            declare(bp_die_follow(&parameter, DW_AT_type, &type), name, depth + MAX_DEPTH / 4);
        else if (list->len)
            g_string_append(name, "...");
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", name->str);
    }
    g_autofree char *suffix = g_strdup_printf("(%s)", list->len ? list->str : "void");
    bp_declare_suffix(declarator, suffix);
}

static void declare_qualified(const char *word, Dwarf_Die *inner, GString *declarator, int depth)
{
    if (is_pointer(inner))
        bp_declare_word(declarator, word);
    declare(inner, declarator, depth);
    if (!is_pointer(inner))
        bp_declare_word(declarator, word);
}

static void declare(Dwarf_Die *type, GString *declarator, int depth)
{
    if (!type || depth++ > MAX_DEPTH) {
        bp_declare_word(declarator, type ? "..." : "void");
        return;
    }
    Dwarf_Die storage, function, *inner = bp_die_follow(type, DW_AT_type, &storage);
    int tag = dwarf_tag(type);
    if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_atomic_type) {
        const char *word = tag == DW_TAG_const_type      ? "const"
                           : tag == DW_TAG_volatile_type ? "volatile"
                                                         : "_Atomic";
        declare_qualified(word, inner, declarator, depth);
        return;
    }
    if (is_pointer(type) && block_function(inner, &function)) {
        bp_declare_pointer(declarator, "^");
        inner = &function;
    } else if (is_pointer(type)) {
        bp_declare_pointer(declarator, tag == DW_TAG_pointer_type     ? "*"
                                       : tag == DW_TAG_reference_type ? "&"
                                                                      : "&&");
    } else if (tag == DW_TAG_array_type) {
        add_bounds(type, declarator);
    } else if (tag == DW_TAG_subroutine_type) {
        add_parameters(type, declarator, depth);
    } else if (tag != DW_TAG_restrict_type) {
        declare_named(type, declarator);
        return;
    }
    declare(inner, declarator, depth);
}

char *bp_type_name(Dwarf_Die *type)
{
    GString *name = g_string_new(NULL);
    declare(type, name, 0);
    return g_string_free(name, FALSE);
}

char *bp_block_type_name(Dwarf_Die *layout)
{
    Dwarf_Die function;
    if (!block_function(layout, &function))
        return NULL;
    GString *name = g_string_new("^");
    declare(&function, name, 0);
    return g_string_free(name, FALSE);
}
