#include "analyzer/export/name_path.h"

#include "analyzer/profile/place.h"

static void add_names(const struct bp_profile *profile, int32_t stack, GPtrArray *names)
{
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));)
        g_ptr_array_add(names, (char *)place->name);
}

size_t bp_name_path(const struct bp_profile *profile, int32_t stack, const struct bp_hops *trail,
                    GPtrArray *names)
{
    size_t first = names->len;
    add_names(profile, stack, names);
    for (size_t hop = 0; hop < bp_hop_count(trail); hop++) {
        g_ptr_array_add(names, BP_QUEUED_FRAME);
        add_names(profile, trail->stacks[hop], names);
    }
    if (names->len == first)
        g_ptr_array_add(names, "[unknown]");
    for (size_t inner = first, outer = names->len - 1; inner < outer; inner++, outer--) {
        void *name = names->pdata[inner];
        names->pdata[inner] = names->pdata[outer];
        names->pdata[outer] = name;
    }
    return names->len - first;
}

void bp_fold_names(GString *line, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i)
            g_string_append_c(line, ';');
        size_t start = line->len;
        g_string_append(line, names[i]);
        for (char *mark = line->str + start; (mark = strchr(mark, ';'));)
            *mark = ':';
    }
}
