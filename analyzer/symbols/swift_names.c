#include "analyzer/symbols/swift_names.h"

#include "analyzer/profile/place.h"
#include "analyzer/profile/system_code.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOOL "swift-demangle"

static char *tool_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, TOOL, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&path) : NULL;
}

/* Debian, for one, links only `swift` and `swiftc` into PATH. */
static char *find_beside_compiler(void)
{
    g_autofree char *compiler = g_find_program_in_path("swiftc");
    g_autofree char *real = compiler ? realpath(compiler, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    return folder ? tool_in(folder) : NULL;
}

static char *find_installed(void)
{
    glob_t found = {0};
    glob("{/usr/libexec/swift/*,/opt/swift*/usr,/usr/local/swift*/usr,~/.local/share/swiftly/"
         "toolchains/*/usr}/bin/" TOOL,
         GLOB_BRACE | GLOB_TILDE, NULL, &found);
    char *path = found.gl_pathc ? g_strdup(found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    return path;
}

/* A profile may name any path, so only a program that root installed is run on its word. */
static char *find_beside_runtime(const struct bp_profile *profile)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        g_autofree char *libraries = g_path_get_dirname(module->disk_paths->pdata[0]);
        g_autofree char *folder = g_build_filename(libraries, "../../../bin", NULL);
        g_autofree char *tool = g_str_has_prefix(module->name, "libswift") ? tool_in(folder) : NULL;
        struct stat status;
        if (tool && geteuid() != 0 && stat(tool, &status) == 0 && status.st_uid == 0)
            return g_steal_pointer(&tool);
    }
    return NULL;
}

static char *find_tool(const struct bp_profile *profile)
{
    char *tool = g_find_program_in_path(TOOL);
    tool = tool ? tool : find_beside_compiler();
    tool = tool ? tool : find_installed();
    return tool ? tool : find_beside_runtime(profile);
}

static bool is_mangled_swift(const struct bp_place *place)
{
    return place->function == place->symbol && bp_is_swift_symbol(place->symbol);
}

/* As many as keep well under the kernel's limit on arguments, and at least one. */
static size_t batch_size(const char **symbols, size_t count)
{
    size_t size = 0;
    for (long room = sysconf(_SC_ARG_MAX) / 4; size < count && (room > 0 || !size); size++)
        room -= (long)(strlen(symbols[size]) + 1 + sizeof *symbols);
    return size;
}

/* The tool prints one line for each argument. */
static void ask_swift_demangle(const char *tool, const char **symbols, size_t count,
                               GHashTable *names)
{
    const char *const command[] = {tool, "--simplified", "--compact"};
    for (size_t first = 0, size; first < count; first += size) {
        size = batch_size(symbols + first, count - first);
        g_autofree const char **argv = g_new0(const char *, G_N_ELEMENTS(command) + size + 1);
        memcpy(mempcpy(argv, command, sizeof command), symbols + first, size * sizeof *symbols);
        g_autofree char *output = NULL;
        if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                          &output, NULL, NULL, NULL))
            return;
        g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
        if (g_strv_length(lines) != size + 1)
            return;
        for (size_t i = 0; i < size; i++)
            g_hash_table_insert(
                names, (char *)symbols[first + i],
                g_strconcat(lines[i], g_str_has_suffix(lines[i], " in ") ? "top-level code" : "",
                            NULL));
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
    for (struct bp_leak *leak = profile->leaks; leak < profile->leaks + profile->leak_count;
         leak++) {
        if (leak->path_length && bp_is_swift_symbol(leak->path->field))
            g_hash_table_insert(names, (char *)leak->path->field, NULL);
    }
    guint count;
    g_autofree const char **symbols = (const char **)g_hash_table_get_keys_as_array(names, &count);
    g_autofree char *tool = count ? find_tool(profile) : NULL;
    if (!tool)
        return;
    ask_swift_demangle(tool, symbols, count, names);
    for (size_t i = 0; i < profile->frame_count; i++)
        rename_places(profile, (int32_t)i, names);
    for (struct bp_leak *leak = profile->leaks; leak < profile->leaks + profile->leak_count;
         leak++) {
        const char *name = leak->path_length ? g_hash_table_lookup(names, leak->path->field) : NULL;
        if (name)
            leak->path->field = bp_profile_text(profile, name);
    }
}
