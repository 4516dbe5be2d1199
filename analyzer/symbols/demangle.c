#include "analyzer/symbols/demangle.h"

#include "analyzer/base/array.h"
#include "analyzer/profile/place.h"

#include <libiberty/demangle.h>

static char *demangle_function(const char *symbol)
{
    g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol + 1, "@") + 1);
    char *demangled =
        cplus_demangle(unversioned, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
    return demangled ? demangled : g_steal_pointer(&unversioned);
}

/* clang names a block's function __OWNER_block_invoke, then _2 and so on. At file scope it is
 * VARIABLE_block_invoke, with or without the underscores. */
char *bp_demangle(const char *symbol)
{
    const char *suffix = g_strrstr(symbol, "_block_invoke");
    const char *rest = suffix ? suffix + strlen("_block_invoke") : NULL;
    if (!rest || (rest[strspn(rest, "_0123456789")] && !strchr(rest, '.')) ||
        g_str_has_prefix(symbol, "_dispatch_"))
        return symbol[0] ? demangle_function(symbol) : g_strdup(symbol);
    const char *start = symbol + (g_str_has_prefix(symbol, "__") ? 2 : 0);
    if (suffix <= start)
        return g_strdup(BP_BLOCK_PREFIX "file scope");
    g_autofree char *mangled_owner = g_strndup(start, (size_t)(suffix - start));
    g_autofree char *owner = demangle_function(mangled_owner);
    return g_strconcat(BP_BLOCK_PREFIX, owner, NULL);
}

static bool is_mangled_swift(const struct bp_place *place)
{
    const char *name = place->function;
    return name && name == place->symbol &&
           (g_str_has_prefix(name, "$s") || g_str_has_prefix(name, "$S") ||
            g_str_has_prefix(name, "_T0"));
}

/* The tool prints one line for each argument. Batches keep under the kernel's limit on those. */
static void ask_swift_demangle(const char *tool, const char **symbols, size_t count,
                               GHashTable *names)
{
    enum { BATCH = 500 };
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = MIN(BATCH, count - first);
        const char *argv[BATCH + 4] = {tool, "--simplified", "--compact"};
        memcpy(argv + 3, symbols + first, size * sizeof *symbols);
        g_autofree char *output = NULL;
        if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                          &output, NULL, NULL, NULL))
            return;
        g_auto(GStrv) lines = g_strsplit(g_strchomp(output), "\n", -1);
        if (g_strv_length(lines) != size)
            return;
        for (size_t i = 0; i < size; i++)
            g_hash_table_insert(names, (char *)symbols[first + i], g_strdup(lines[i]));
    }
}

static void rename_places(struct bp_profile *profile, int32_t index, GHashTable *names)
{
    struct bp_frame *frame = &profile->frames[index];
    size_t count = frame->place_count;
    g_autofree struct bp_place *places = g_memdup2(frame->places, count * sizeof *places);
    bp_frame_clear_places(profile, index);
    for (size_t i = 0; i < count; i++) {
        const char *name = g_hash_table_lookup(names, places[i].symbol);
        places[i].function = name ? name : places[i].function;
        bp_frame_add_place(profile, index, &places[i]);
    }
}

void bp_demangle_swift(struct bp_profile *profile)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < profile->frame_count; i++) {
        for (size_t place = 0; place < profile->frames[i].place_count; place++) {
            if (is_mangled_swift(&profile->frames[i].places[place]))
                g_hash_table_insert(names, (char *)profile->frames[i].places[place].symbol, NULL);
        }
    }
    guint count;
    g_autofree const char **symbols = (const char **)g_hash_table_get_keys_as_array(names, &count);
    g_autofree char *tool = count ? g_find_program_in_path("swift-demangle") : NULL;
    if (!tool)
        return;
    ask_swift_demangle(tool, symbols, count, names);
    for (size_t i = 0; i < profile->frame_count; i++)
        rename_places(profile, (int32_t)i, names);
}
