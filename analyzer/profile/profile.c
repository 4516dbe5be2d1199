#include "analyzer/profile/profile.h"

#include "analyzer/base/array.h"
#include "analyzer/base/index_map.h"
#include "analyzer/base/text.h"
#include "analyzer/profile/system_code.h"

#include <inttypes.h>

enum { TEXT_CHUNK_BYTES = 64 << 10 };

struct bp_profile *bp_profile_new(void)
{
    struct bp_profile *profile = g_new0(struct bp_profile, 1);
    profile->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    profile->module_index = bp_text_map_new();
    profile->loose_frame_index = bp_index_map_new();
    profile->stack_index = bp_index_map_new();
    profile->literal_index = bp_text_map_new();
    profile->place_index = bp_text_map_new();
    return profile;
}

/* Frees an array of entries, and the arrays that the schema says they hold. */
static void free_entries(enum bp_entry_type type, char *entries, size_t count, size_t size)
{
    for (const struct bp_field *field = bp_schema[type].fields; field->name; field++) {
        for (size_t i = 0; field->item_size && i < count; i++) {
            char *entry = entries + i * size, *items = BP_AT(entry, field->items, char *);
            free_entries(field->target, items, BP_AT(entry, field->count, size_t),
                         field->item_size);
        }
    }
    g_free(entries);
}

#define FREE_ENTRIES(type, items, count) free_entries(type, (char *)(items), count, sizeof *(items))

void bp_profile_free(struct bp_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->module_count; i++) {
        g_ptr_array_unref(profile->modules[i].disk_paths);
        g_hash_table_unref(profile->modules[i].frame_index);
    }
    for (size_t i = 0; i < profile->frame_count; i++)
        g_free(profile->frames[i].places);
    g_free(profile->modules);
    g_free(profile->frames);
    g_free(profile->stacks);
    g_free(profile->times);
    FREE_ENTRIES(BP_ENTRY_LITERAL, profile->literals, profile->literal_count);
    FREE_ENTRIES(BP_ENTRY_PROCESS, profile->processes, profile->process_count);
    FREE_ENTRIES(BP_ENTRY_SITE, profile->sites, profile->site_count);
    FREE_ENTRIES(BP_ENTRY_MISUSE, profile->misuses, profile->misuse_count);
    FREE_ENTRIES(BP_ENTRY_LEAK, profile->leaks, profile->leak_count);
    g_string_chunk_free(profile->texts);
    g_hash_table_unref(profile->module_index);
    g_hash_table_unref(profile->loose_frame_index);
    g_hash_table_unref(profile->stack_index);
    g_hash_table_unref(profile->literal_index);
    g_hash_table_unref(profile->place_index);
    g_free(profile);
}

const char *bp_profile_text(struct bp_profile *profile, const char *text)
{
    if (!text)
        return NULL;
    const char *end = text;
    while (g_ascii_isprint(*end))
        end++;
    g_autofree char *spelled = *end ? bp_printable(text, strlen(text)) : NULL;
    return g_string_chunk_insert_const(profile->texts, spelled ? spelled : text);
}

const char *bp_profile_format(struct bp_profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return bp_profile_text(profile, text);
}

/* A build is one module wherever it lay, so that its symbols are read once. */
int32_t bp_profile_add_module(struct bp_profile *profile, const char *disk_path,
                              const char *build_id, int64_t size, int64_t mtime)
{
    enum { MOST_PATHS_TRIED = 16 };
    g_autofree char *key =
        build_id[0] ? g_strdup(build_id)
                    : g_strdup_printf("%" PRId64 " %" PRId64 " %s", size, mtime, disk_path);
    int32_t index = bp_text_map_intern(profile->module_index, key, profile->module_count);
    if ((size_t)index == profile->module_count) {
        const char *path = bp_profile_text(profile, disk_path);
        *BP_APPEND(profile->modules, profile->module_count) = (struct bp_module){
            .path = path,
            .name = bp_profile_text(profile, bp_base_name(path)),
            .build_id = bp_profile_text(profile, build_id),
            .size = size,
            .mtime = mtime,
            .system = bp_is_system_module(path),
            .disk_paths = g_ptr_array_new_with_free_func(g_free),
            .frame_index = bp_index_map_new(),
        };
    }
    GPtrArray *paths = profile->modules[index].disk_paths;
    if (paths->len < MOST_PATHS_TRIED &&
        !g_ptr_array_find_with_equal_func(paths, disk_path, g_str_equal, NULL))
        g_ptr_array_add(paths, g_strdup(disk_path));
    return index;
}

int32_t bp_profile_add_frame(struct bp_profile *profile, int32_t module, uint64_t address)
{
    GHashTable *map =
        module == BP_NONE ? profile->loose_frame_index : profile->modules[module].frame_index;
    int32_t index = bp_index_map_intern(map, address, profile->frame_count);
    if ((size_t)index == profile->frame_count)
        *BP_APPEND(profile->frames, profile->frame_count) =
            (struct bp_frame){.module = module, .address = address};
    return index;
}

/* Most stacks have few children, so the first ones are kept in a list and need no hashing. */
int32_t bp_profile_add_stack(struct bp_profile *profile, int32_t parent, int32_t frame)
{
    enum { MOST_LISTED = 4 };
    int32_t index = (int32_t)profile->stack_count;
    int32_t *link = parent == BP_NONE ? NULL : &profile->stacks[parent].first_child;
    for (int listed = 1; link && *link != BP_NONE; listed++) {
        if (profile->stacks[*link].frame == frame)
            return *link;
        link = listed < MOST_LISTED ? &profile->stacks[*link].next_sibling : NULL;
    }
    if (link)
        *link = index;
    else
        index = bp_index_map_intern(profile->stack_index, bp_pair(parent, frame), (size_t)index);
    if ((size_t)index == profile->stack_count)
        *BP_APPEND(profile->stacks, profile->stack_count) =
            (struct bp_stack){parent, frame, BP_NONE, BP_NONE};
    return index;
}

int32_t bp_profile_add_literal(struct bp_profile *profile, const struct bp_literal *literal)
{
    g_autofree char *key = g_strdup_printf("%d %" PRId64, literal->invoke, literal->size);
    int32_t index = bp_text_map_intern(profile->literal_index, key, profile->literal_count);
    if ((size_t)index == profile->literal_count)
        *BP_APPEND(profile->literals, profile->literal_count) = *literal;
    struct bp_literal *kept = &profile->literals[index];
    kept->guarded &= literal->guarded;
    profile->has_unguarded |= !kept->guarded;
    if (kept->builder == BP_NONE)
        kept->builder = literal->builder;
    if (!kept->signature)
        kept->signature = literal->signature;
    return index;
}
