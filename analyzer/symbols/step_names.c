#include "analyzer/symbols/step_names.h"

#include "analyzer/profile/system_code.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/members.h"

#include <inttypes.h>

enum { MALLOC_ROUNDING = 16 };

/* What the last step's pointer is declared to point to. */
struct pointee {
    bool is_known;
    Dwarf_Die type;
};

static struct pointee follow(Dwarf_Die *type, int64_t offset, GString *path)
{
    struct pointee next = {0};
    Dwarf_Die pointer;
    next.is_known = bp_find_word(type, offset, path, &pointer) == BP_WORD_POINTER &&
                    bp_type_size(bp_die_follow(&pointer, DW_AT_type, &next.type)) > 0;
    return next;
}

static struct pointee name_variable(struct bp_lookup *lookup, struct bp_step *step)
{
    uint64_t address = lookup->profile->frames[step->frame].address;
    struct bp_variable variable;
    if (step->kind == BP_STEP_GLOBAL
            ? !bp_find_global(lookup->globals, address, &variable)
            : !bp_find_local(lookup->globals, address, step->offset, step->size, &variable))
        return (struct pointee){0};
    g_autofree char *name =
        variable.has_type ? g_strdup(variable.name) : bp_demangle(variable.name);
    g_autoptr(GString) path = g_string_new(name);
    struct pointee next = {0};
    Dwarf_Die unit;
    bool is_swift =
        variable.has_type
            ? dwarf_srclang(dwarf_diecu(&variable.type, &unit, NULL, NULL)) == DW_LANG_Swift
            : bp_is_swift_symbol(variable.name);
    if (variable.has_type && !is_swift)
        next = follow(&variable.type, variable.offset, path);
    else if (variable.offset && !is_swift)
        g_string_append_printf(path, "[%" PRId64 "]", variable.offset / (int64_t)sizeof(void *));
    step->field = bp_profile_text(lookup->profile, path->str);
    step->is_text = step->kind == BP_STEP_FRAME && variable.is_text &&
                    variable.offset + step->entry < bp_type_size(&variable.type);
    return next;
}

static struct pointee follow_capture(struct bp_lookup *lookup, const struct bp_step *step)
{
    const struct bp_profile *profile = lookup->profile;
    Dwarf_Die layout;
    g_autoptr(GString) path = g_string_new(NULL);
    return bp_look_up_layout(lookup, &profile->literals[profile->sites[step->site].literal],
                             &layout)
               ? follow(&layout, step->offset, path)
               : (struct pointee){0};
}

/* Past the end of its type lies another element, unless that type is only a header, as those of the
 * C++ library's nodes are. */
static struct pointee name_memory(struct bp_profile *profile, struct bp_step *step, Dwarf_Die *type)
{
    Dwarf_Die beneath; /* a smart pointer's own word for it would say nothing */
    bool is_named = bp_type_peel(type, &beneath) && dwarf_diename(&beneath) &&
                    !g_str_has_prefix(dwarf_diename(&beneath), "__block_literal");
    g_autofree char *name =
        bp_type_name(is_named && dwarf_tag(&beneath) != DW_TAG_base_type ? &beneath : type);
    g_autoptr(GString) path = g_string_new(name);
    int64_t size = bp_type_size(type), offset = step->offset - step->entry;
    bool is_array = step->size - step->entry >= 2 * size + MALLOC_ROUNDING || offset >= size;
    if (offset < 0 || (offset >= size && strstr(name, "_base")))
        return (struct pointee){0};
    if (is_array && !strstr(name, "_base"))
        g_string_append_printf(path, "[%" PRId64 "]", offset / size);
    struct pointee next = follow(type, offset % size, path);
    step->type = bp_profile_text(profile, name);
    step->field =
        path->str[strlen(name)] ? bp_profile_text(profile, path->str + strlen(name)) : NULL;
    return next;
}

int32_t bp_step_module(const struct bp_profile *profile, const struct bp_step *step)
{
    int32_t literal = step->site == BP_NONE ? BP_NONE : profile->sites[step->site].literal;
    int32_t frame = literal != BP_NONE ? profile->literals[literal].invoke
                    : step->kind == BP_STEP_GLOBAL || step->kind == BP_STEP_FRAME ? step->frame
                                                                                  : BP_NONE;
    return frame == BP_NONE ? BP_NONE : profile->frames[frame].module;
}

void bp_name_steps(struct bp_lookup *lookup, struct bp_step *steps, size_t count)
{
    struct pointee next = {0};
    for (struct bp_step *step = steps; step < steps + count; step++) {
        if (bp_step_module(lookup->profile, step) == lookup->module)
            next =
                step->site == BP_NONE ? name_variable(lookup, step) : follow_capture(lookup, step);
        else if (next.is_known && step->kind == BP_STEP_HEAP && step->site == BP_NONE)
            next = name_memory(lookup->profile, step, &next.type);
        else
            next.is_known = false;
    }
}
