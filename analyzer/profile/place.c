#include "analyzer/profile/place.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/system_code.h"

#include <inttypes.h>

const struct bp_module *bp_place_module(const struct bp_profile *profile,
                                        const struct bp_place *place)
{
    int32_t module = profile->frames[place->frame].module;
    return module == BP_NONE ? NULL : &profile->modules[module];
}

static char *module_and_offset(const struct bp_profile *profile, const struct bp_place *place)
{
    const struct bp_module *module = bp_place_module(profile, place);
    return g_strdup_printf("%s%s0x%" PRIx64, module ? module->name : "", module ? "+" : "",
                           profile->frames[place->frame].address);
}

/* The length of "Queue::push" in "Queue::push(Job*) const". */
static size_t length_before_parameters(const char *function)
{
    const char *close = strrchr(function, ')');
    if (!close || strpbrk(close, ":>}"))
        return strlen(function);
    int depth = 0;
    for (const char *at = close; at > function; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return (size_t)(at - function);
    }
    return strlen(function);
}

static int32_t identify(struct bp_profile *profile, const struct bp_place *place)
{
    g_autofree char *key =
        place->line
            ? g_strdup_printf("%p %p %d", (void *)place->name, (void *)place->file, place->line)
            : g_strdup_printf("%p %d", (void *)place->name, place->frame);
    int32_t id = bp_text_map_intern(profile->place_index, key, profile->place_id_count);
    profile->place_id_count = MAX(profile->place_id_count, (size_t)id + 1);
    return id;
}

/* Some C++ names run to hundreds of kilobytes, and a report would repeat them on every stack. */
static const char *keep_name(struct bp_profile *profile, const char *name)
{
    if (!name || strnlen(name, BP_MAX_NAME_BYTES + 1) <= BP_MAX_NAME_BYTES)
        return bp_profile_text(profile, name);
    const char *end = g_utf8_find_prev_char(name, name + BP_MAX_NAME_BYTES - strlen("..."));
    return bp_profile_format(profile, "%.*s...", end ? (int)(end - name) : 0, name);
}

/* "-[Download start]", or a block in it. */
static bool names_a_method(const char *function)
{
    return function && (strstr(function, "-[") || strstr(function, "+["));
}

void bp_frame_add_place(struct bp_profile *profile, int32_t frame, const struct bp_place *known)
{
    struct bp_place place = {
        .symbol = keep_name(profile, known->symbol),
        .function = keep_name(profile, known->function),
        .file = keep_name(profile, known->file),
        .source = keep_name(profile, known->source),
        .line = known->file ? known->line : 0,
        .traits = known->traits,
        .frame = frame,
    };
    g_autofree char *name =
        place.function ? g_strndup(place.function, names_a_method(place.function)
                                                       ? strlen(place.function)
                                                       : length_before_parameters(place.function))
                       : module_and_offset(profile, &place);
    place.name = bp_profile_text(profile, name);
    place.id = identify(profile, &place);
    const struct bp_module *module = bp_place_module(profile, &place);
    place.system = (module && module->system) ||
                   bp_is_system_function(place.function, place.file) ||
                   bp_is_swifts_own(place.symbol, place.file, place.line);
    profile->has_swift |= bp_is_swift_symbol(place.symbol);

    struct bp_frame *owner = &profile->frames[frame];
    if (owner->place_count)
        owner->places[owner->place_count - 1].inlined = true;
    *BP_APPEND(owner->places, owner->place_count) = place;
}

void bp_frame_clear_places(struct bp_profile *profile, int32_t frame)
{
    g_clear_pointer(&profile->frames[frame].places, g_free);
    profile->frames[frame].place_count = 0;
}

struct bp_walk bp_walk_stack(const struct bp_profile *profile, int32_t stack)
{
    return (struct bp_walk){.profile = profile, .stack = stack};
}

const struct bp_place *bp_walk_next(struct bp_walk *walk)
{
    if (walk->given++ >= BP_MAX_PLACES_PER_STACK)
        return NULL;
    while (walk->stack != BP_NONE) {
        const struct bp_stack *stack = &walk->profile->stacks[walk->stack];
        const struct bp_frame *frame = &walk->profile->frames[stack->frame];
        if (walk->next < frame->place_count)
            return &frame->places[walk->next++];
        walk->stack = stack->parent;
        walk->next = 0;
    }
    return NULL;
}

static bool is_beneath_user(const struct bp_walk *walk, const struct bp_place *place)
{
    /* _start lies in the user's module, and has no name there if that is stripped. */
    return place->system ||
           (!place->function && walk->profile->stacks[walk->stack].parent == BP_NONE);
}

const struct bp_place *bp_walk_next_users(struct bp_walk *walk)
{
    const struct bp_place *place = bp_walk_next(walk);
    while (place && is_beneath_user(walk, place))
        place = bp_walk_next(walk);
    return place;
}

static const struct bp_place *walk_to_stack_place(struct bp_walk *walk)
{
    struct bp_walk start = *walk;
    const struct bp_place *place = bp_walk_next_users(walk);
    if (place)
        return place;
    *walk = start;
    return bp_walk_next(walk);
}

const struct bp_place *bp_stack_place(const struct bp_profile *profile, int32_t stack)
{
    struct bp_walk walk = bp_walk_stack(profile, stack);
    return walk_to_stack_place(&walk);
}

struct bp_walk bp_walk_callers(const struct bp_profile *profile, int32_t stack)
{
    struct bp_walk walk = bp_walk_stack(profile, stack);
    walk_to_stack_place(&walk);
    return walk;
}

const struct bp_place *bp_site_place(const struct bp_profile *profile, int32_t site)
{
    return site == BP_NONE ? NULL : bp_stack_place(profile, profile->sites[site].stack);
}

const struct bp_place *bp_literal_place(const struct bp_profile *profile, int32_t literal)
{
    return literal == BP_NONE ? NULL : profile->literals[literal].place;
}

const char *bp_literal_name(const struct bp_profile *profile, int32_t literal)
{
    return literal == BP_NONE ? "unknown block" : profile->literals[literal].name;
}

const struct bp_place *bp_stack_callee(const struct bp_profile *profile, int32_t stack)
{
    const struct bp_place *own = bp_stack_place(profile, stack), *callee = NULL;
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk)) != own;)
        callee = place;
    return callee;
}

int bp_place_compare(const struct bp_place *a, const struct bp_place *b)
{
    if (!a || !b)
        return BP_COMPARE(!a, !b);
    if (a->id == b->id)
        return 0;
    int order = g_strcmp0(a->file, b->file);
    if (!order)
        order = BP_COMPARE(a->line, b->line);
    return order ? order : strcmp(a->name, b->name);
}

int bp_literal_compare(const struct bp_profile *profile, int32_t a, int32_t b)
{
    if (a == b)
        return 0;
    const struct bp_place *of_a = bp_literal_place(profile, a),
                          *of_b = bp_literal_place(profile, b);
    int order = bp_place_compare(of_a, of_b);
    if (!order && of_a && of_b)
        order =
            BP_COMPARE(profile->frames[of_a->frame].address, profile->frames[of_b->frame].address);
    return order ? order : BP_COMPARE(a, b);
}

int bp_stack_compare(const struct bp_profile *profile, int32_t a, int32_t b)
{
    for (; a != b; a = profile->stacks[a].parent, b = profile->stacks[b].parent) {
        if (a == BP_NONE || b == BP_NONE)
            return BP_COMPARE(a == BP_NONE, b == BP_NONE);
        const struct bp_frame *of_a = &profile->frames[profile->stacks[a].frame];
        const struct bp_frame *of_b = &profile->frames[profile->stacks[b].frame];
        if (of_a->address != of_b->address)
            return BP_COMPARE(of_a->address, of_b->address);
    }
    return 0;
}

char *bp_place_position(const struct bp_profile *profile, const struct bp_place *place)
{
    if (!place)
        return g_strdup("an unknown place");
    if (!place->file || bp_is_generated_file(place->file))
        return module_and_offset(profile, place);
    if (!place->line)
        return g_strdup(bp_base_name(place->file));
    return g_strdup_printf("%s:%d", bp_base_name(place->file), place->line);
}

const char *bp_place_lead_in(const struct bp_place *place)
{
    return place && place->line_is_blocks ? "a line in the block at " : "";
}

const char *bp_place_function(const struct bp_place *place)
{
    bool says_block = place->line_is_blocks && g_str_has_prefix(place->name, BP_BLOCK_PREFIX);
    return place->name + (says_block ? strlen(BP_BLOCK_PREFIX) : 0);
}

char *bp_place_label(const struct bp_profile *profile, const struct bp_place *place)
{
    g_autofree char *position = bp_place_position(profile, place);
    if (!place || !place->function)
        return g_steal_pointer(&position);
    return g_strdup_printf("%s%s, in %s", bp_place_lead_in(place), position,
                           bp_place_function(place));
}

bool bp_place_is_swift(const struct bp_profile *profile, const struct bp_place *place)
{
    if (!place || place->system || !place->symbol)
        return profile->has_swift;
    return place->file ? g_str_has_suffix(place->file, ".swift")
                       : bp_is_swift_symbol(place->symbol) ||
                             (profile->has_swift && !strcmp(place->symbol, "main"));
}

bool bp_place_is_objc(const struct bp_place *place)
{
    if (place && place->file &&
        (g_str_has_suffix(place->file, ".m") || g_str_has_suffix(place->file, ".mm")))
        return true;
    return place && names_a_method(place->function);
}
